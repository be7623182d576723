import type { Assist } from 'bpmn-js-assist';
import type { Diagram, Operation } from 'bpmn-wasm';
import { byId } from './dom.js';
import { reporting, say, sayError } from './log.js';
import { review } from './proposal.js';
import * as server from './server.js';

const CHANGED = 'The diagram was changed after you asked. Ask again.';

const request = byId<HTMLTextAreaElement>('request');
const picker = byId<HTMLSelectElement>('model');
const images = byId<HTMLInputElement>('images');
const status = byId<HTMLElement>('status');

/** What the chat needs of the page around it. */
export interface Host {
  /** Ends the editing of a label, and keeps its text. */
  completeLabel(): void;
  fit(): void;
  /** Stores the work for a reload. */
  keep(): Promise<void>;
}

export class Chat {
  /** What the server needs to know of the earlier turns. */
  conversation: unknown;
  /** The text of the request that is under way. */
  pending: string | undefined;
  #turn: AbortController | undefined;
  #models: server.Model[] = [];

  constructor(
    private readonly assist: Assist,
    private readonly host: Host,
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

  /** Puts back a request that a reload cut off. */
  offerAgain(text: string): void {
    say('note', 'This request was interrupted. Send it again.');
    request.value ||= text;
  }

  #showImages(): void {
    const sees = this.#models.some(({ name, images }) => name === picker.value && images);
    if (!sees) images.value = '';
    const count = images.files?.length ?? 0;
    Object.assign(byId('attach'), {
      disabled: !sees,
      title: sees ? '' : 'This model cannot see images',
      textContent: count ? `Images: ${count}` : 'Image…',
    });
  }

  async #send(): Promise<void> {
    const [text, files] = [request.value.trim(), [...(images.files ?? [])]];
    if (this.#turn || (!text && files.length === 0)) return;
    const { signal } = (this.#turn = new AbortController());
    say('user', [text, ...files.map(({ name }) => `[${name}]`)].join('\n').trim());
    [request.value, images.value] = ['', ''];
    this.#showImages();
    [byId('send').hidden, byId('cancel').hidden] = [true, false];
    request.focus();
    this.pending = text;
    try {
      await this.host.keep();
      const diagram = await this.assist.diagram();
      const { operations } = await this.#ask(diagram, text, files, signal);
      if (operations) say('note', (await this.#propose(diagram, operations, signal)) ? 'Accepted.' : 'Dropped.');
    } catch (error) {
      if (signal.aborted) say('note', 'Cancelled.');
      else sayError(error);
      request.value ||= text;
    }
    [this.#turn, status.textContent, byId('send').hidden, byId('cancel').hidden] = [undefined, '', false, true];
    // Not away from the canvas or a field that the user has gone to.
    if (document.activeElement?.matches('body, #proposal *, #cancel')) request.focus();
    this.pending = undefined;
    await this.host.keep();
  }

  /** Offers a batch for the diagram as it is now, and carries it out if the user accepts. */
  async #propose(asked: Diagram, operations: Operation[], signal: AbortSignal): Promise<boolean> {
    this.host.completeLabel();
    const diagram = await this.assist.diagram();
    // After a move bpmn-js writes the file, and may differ in details that the model never saw.
    if (asked.diff(diagram).differences.length > 0 && asked.brief() !== diagram.brief()) throw new Error(CHANGED);
    status.textContent = 'Accept or drop the proposal.';
    if (!(await review(diagram, operations, signal))) return false;
    await this.assist.edit((now) => {
      if (now.xml() !== diagram.xml()) throw new Error(CHANGED);
      return now.apply(operations);
    });
    if (!diagram.hasDrawing()) this.host.fit();
    this.pending = undefined;
    await this.host.keep();
    return true;
  }

  async #ask(diagram: Diagram, text: string, files: File[], signal: AbortSignal): Promise<server.Answer> {
    status.textContent =
      picker.value === 'local' ? 'Asking the built-in model. Its first use downloads 6 GB…' : 'Asking the model…';
    let words: HTMLElement | undefined;
    const asked = {
      model: picker.value,
      xml: diagram.xml(),
      text,
      images: await Promise.all(files.map(encoded)),
      conversation: this.conversation,
    };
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

function encoded(file: File): Promise<server.Image> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve({ media_type: file.type, bytes: String(reader.result).split(',')[1] ?? '' });
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
}
