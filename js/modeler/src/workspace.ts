import type { CheckedEvent } from 'bpmn-js-assist';
import { Chat, type ChatState } from './chat/chat.js';
import { say, sayError } from './chat/log.js';
import { listDiagrams } from './diagrams.js';
import { byId, messageOf } from './dom.js';
import { download, type Format } from './downloads.js';
import { Editor } from './editor.js';
import { listProblems } from './problems.js';
import { load, store, type Work } from './store.js';

const BLANK = `<?xml version="1.0" encoding="UTF-8"?>
<bpmn:definitions xmlns:bpmn="http://www.omg.org/spec/BPMN/20100524/MODEL"
    xmlns:bpmndi="http://www.omg.org/spec/BPMN/20100524/DI"
    id="Definitions_1" targetNamespace="http://bpmn.io/schema/bpmn">
  <bpmn:process id="Process_1" />
  <bpmndi:BPMNDiagram id="Diagram_1">
    <bpmndi:BPMNPlane id="Plane_1" bpmnElement="Process_1" />
  </bpmndi:BPMNDiagram>
</bpmn:definitions>
`;
const NEW: Work = { name: 'diagram.bpmn', file: BLANK, lines: [], time: 0 };

const MOST_WARNINGS = 5;

/** The file that is open, with its editor and its chat. It keeps them for a reload, and replaces them together. */
export class Workspace {
  readonly chat = new Chat({
    editor: () => this.editor,
    changed: () => {
      this.#work.time = Date.now();
      return this.#keep();
    },
  });
  #editor: Editor;
  #work: Work;
  /** The chat as it was when the page began to unload. Unloading breaks off a request, which is no failure to keep. */
  #lastChat: ChatState | undefined;
  #replacements: Promise<unknown> = Promise.resolve();

  /** Opens the work that this tab had, or else a new diagram. */
  static async resume(): Promise<Workspace> {
    const work = (await load().catch(() => undefined)) ?? NEW;
    try {
      return new Workspace(await editorFor(work), work);
    } catch (error) {
      const workspace = new Workspace(await editorFor(NEW), { ...NEW, previous: { ...work, previous: undefined } });
      sayError(error);
      return workspace;
    }
  }

  private constructor(editor: Editor, work: Work) {
    this.#editor = editor;
    this.#work = { ...work };
    this.#present();
    document.addEventListener('visibilitychange', () => document.hidden && this.#keepAtOnce());
    window.addEventListener('beforeunload', () => {
      this.editor.commitTyping();
      this.#lastChat = this.chat.state();
      this.#keepAtOnce();
    });
    // No event says that a page stays after all, other than its being used.
    for (const type of ['keydown', 'pointerdown'])
      window.addEventListener(type, () => (this.#lastChat = undefined), true);
  }

  get editor(): Editor {
    return this.#editor;
  }

  async open(file: File): Promise<void> {
    const bytes = await file.arrayBuffer().catch((cause) => Promise.reject(refusal(file.name, cause)));
    await this.#replace({ name: file.name, file: new Uint8Array(bytes), lines: [], time: 0 }, { asks: true });
  }

  startNew(): Promise<void> {
    return this.#replace(NEW, { asks: true });
  }

  /** Swaps this work with the one that it replaced. */
  async goBack(): Promise<void> {
    if (this.#work.previous) await this.#replace(this.#work.previous, { asks: false });
  }

  async download(format: Format): Promise<void> {
    const [editor, work] = [this.#editor, this.#work];
    editor.commitTyping();
    const diagram = await editor.assist.diagram();
    try {
      await download(diagram, editor.assist.shownDiagram(), work.name, format);
    } finally {
      diagram.free();
    }
    if (format === 'bpmn') work.isChanged = false;
    await this.#keep();
  }

  #replace(next: Work, { asks }: { asks: boolean }): Promise<void> {
    const done = this.#replacements.then(async () => {
      // Nothing of the present work is touched until the next is known to open.
      const editor = await editorFor(next);
      this.editor.commitTyping();
      const question = `${this.#work.name} has changes that you have not downloaded. Leave it?`;
      if (asks && this.#work.isChanged && !confirm(question)) return editor.destroy();
      await this.chat.stop();
      await this.#keep();
      const { previous, ...left } = this.#snapshot();
      // An untouched new diagram is not worth the one place for going back.
      const isUntouched = left.name === NEW.name && !left.isChanged && !left.lines.length && this.editor.isEmpty();
      this.#editor.destroy();
      this.#editor = editor;
      this.#work = { ...next, time: Date.now(), previous: isUntouched ? (asks ? previous : undefined) : left };
      this.#present();
      await this.#keep();
    });
    this.#replacements = done.catch(() => undefined);
    return done;
  }

  #present(): void {
    const [editor, work] = [this.#editor, this.#work];
    byId('name').textContent = work.name;
    document.title = `${work.name} – BPMN modeler`;
    byId('back').hidden = !work.previous;
    byId('back').textContent = `Back to ${work.previous?.name}`;
    listProblems([], editor);
    this.#showHistory();
    listDiagrams(editor);
    this.chat.restore(work);
    if (editor.warnings.length > 0 && work.lines.length === 0)
      say('note', ['The canvas cannot show all of this file:', ...editor.warnings.slice(0, MOST_WARNINGS)].join('\n'));

    editor.modeler.on('assist.error', ({ error }: { error: unknown }) => sayError(error));
    editor.modeler.on('commandStack.changed', ({ trigger }: { trigger: string }) => {
      if (trigger !== 'clear') Object.assign(work, { isChanged: true, time: Date.now() });
      this.#showHistory();
    });
    editor.modeler.on('root.set', () => queueMicrotask(() => editor === this.#editor && listDiagrams(editor)));
    editor.present(({ problems, bytes }: CheckedEvent) => {
      listProblems(problems, editor);
      listDiagrams(editor);
      work.file = bytes;
      void this.#store();
    });
  }

  #showHistory(): void {
    byId('undo').disabled = !this.editor.commandStack.canUndo();
    byId('redo').disabled = !this.editor.commandStack.canRedo();
  }

  /** One record holds the file and the chat, so that neither gets ahead of the other. */
  #snapshot(): Work {
    return { ...this.#work, ...(this.#lastChat ?? this.chat.state()), diagram: this.editor.assist.shownDiagram() };
  }

  /** Stores the work, with the edits that no check has followed yet. */
  async #keep(): Promise<void> {
    const work = this.#work;
    try {
      const diagram = await this.editor.assist.diagram();
      work.file = diagram.bytes();
      diagram.free();
    } catch (error) {
      if (work === this.#work) sayError(`The last edit will not survive a reload: ${messageOf(error)}`);
    }
    await this.#store();
  }

  /** For a page that is going away, and may not live to see the file written. */
  #keepAtOnce(): void {
    void this.#store();
    void this.#keep();
  }

  async #store(): Promise<void> {
    await store(this.#snapshot()).catch((error) =>
      sayError(`This work will not survive a reload: ${messageOf(error)}`),
    );
  }
}

function editorFor(work: Work): Promise<Editor> {
  return Editor.open(work.file, work.diagram).catch((cause) => Promise.reject(refusal(work.name, cause)));
}

function refusal(name: string, cause: unknown): Error {
  return new Error(`${name} was not opened: ${messageOf(cause)}`, { cause });
}
