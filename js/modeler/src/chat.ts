import type { Assist } from 'bpmn-js-assist';
import type { Diagram, Image } from 'bpmn-wasm';
import { byId } from './dom.js';
import { reporting, say, sayError } from './log.js';
import { review } from './proposal.js';
import * as server from './server.js';

const request = byId<HTMLTextAreaElement>('request');
const picker = byId<HTMLSelectElement>('model');
const images = byId<HTMLInputElement>('images');
const status = byId<HTMLElement>('status');

export class Chat {
  /** What the server needs to know of the earlier turns. */
  conversation: unknown;
  #turn: AbortController | undefined;
  #models: server.Model[] = [];

  constructor(
    private readonly assist: Assist,
    private readonly onTurn: (isNewProcess: boolean) => void,
  ) {
    byId<HTMLFormElement>('chat').onsubmit = (event) => {
      event.preventDefault();
      void this.#send();
    };
    request.onkeydown = (event) => {
      if (event.key !== 'Enter' || event.shiftKey || event.isComposing) return;
      event.preventDefault();
      void this.#send();
    };
    byId('cancel').onclick = () => this.cancel();
    byId('attach').onclick = () => images.click();
    images.onchange = picker.onchange = () => this.#showImages();
    reporting(async () => {
      this.#models = await server.models();
      picker.append(...this.#models.map(({ name }) => new Option(name === 'local' ? 'Built-in model' : name, name)));
      this.#showImages();
    })();
  }

  /** Stops a request, or drops its proposal. */
  cancel(): void {
    this.#turn?.abort();
  }

  #showImages(): void {
    const sees = this.#models.some(({ name, images }) => name === picker.value && images);
    if (!sees) images.value = '';
    const count = images.files?.length ?? 0;
    Object.assign(byId('attach'), { disabled: !sees, title: sees ? '' : 'This model cannot see images', textContent: count ? `Images: ${count}` : 'Image…' });
  }

  async #send(): Promise<void> {
    const [text, files] = [request.value.trim(), [...(images.files ?? [])]];
    if (this.#turn || (!text && files.length === 0)) return;
    const { signal } = (this.#turn = new AbortController());
    say('user', [text, ...files.map(({ name }) => `[${name}]`)].join('\n').trim());
    [request.value, images.value] = ['', ''];
    this.#showImages();
    [byId('send').hidden, byId('cancel').hidden] = [true, false];
    let isNewProcess = false;
    try {
      const diagram = await this.assist.diagram();
      const { operations } = await this.#ask(diagram, text, files, signal);
      status.textContent = operations ? 'Accept or drop the proposal.' : '';
      if (operations && (await review(diagram, operations, signal))) {
        const basis = diagram.xml();
        await this.assist.edit((now) => {
          if (now.xml() !== basis) throw new Error('The diagram was changed after you asked. Ask again.');
          return now.apply(operations);
        });
        isNewProcess = !diagram.isDrawn();
        say('note', 'Accepted.');
      } else if (operations) {
        say('note', 'Dropped.');
      }
    } catch (error) {
      if (signal.aborted) say('note', 'Cancelled.');
      else sayError(error);
      request.value ||= text;
    }
    [this.#turn, status.textContent, byId('send').hidden, byId('cancel').hidden] = [undefined, '', false, true];
    request.focus();
    this.onTurn(isNewProcess);
  }

  async #ask(diagram: Diagram, text: string, files: File[], signal: AbortSignal): Promise<server.Answer> {
    status.textContent = picker.value === 'local' ? 'Asking the built-in model. Its first use downloads 6 GB…' : 'Asking the model…';
    let words: HTMLElement | undefined;
    const asked = { model: picker.value, xml: diagram.xml(), text, images: await Promise.all(files.map(encoded)), conversation: this.conversation };
    try {
      const answer = await server.ask(asked, signal, (progress) => {
        if (progress.calling) words?.replaceChildren();
        if (progress.text) (words ??= say('assistant', '')).append(progress.text);
        status.textContent = progress.status ?? status.textContent;
      });
      this.conversation = answer.conversation;
      if (answer.text) say('assistant', answer.text);
      return answer;
    } finally {
      words?.remove();
    }
  }
}

function encoded(file: File): Promise<Image> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve({ media_type: file.type, bytes: String(reader.result).split(',')[1] ?? '' });
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
}
