import type { Diagram, Operation } from 'bpmn-wasm';
import { byId } from '../dom.js';
import type { Editor } from '../editor.js';
import { Composer, type Draft } from './composer.js';
import { encoded } from './images.js';
import { type Line, lines, reporting, restore, say, sayError, StreamedWords } from './log.js';
import { ModelPicker } from './models.js';
import { Proposal } from './proposal.js';
import { Review } from './review.js';
import * as server from './server.js';
import { Status } from './status.js';

const CHANGED = 'The diagram was changed after you asked. Ask again.';

/** What the chat needs of the page around it. */
export interface Host {
  editor(): Editor;
  /** Stores the work for a reload. */
  changed(): Promise<void>;
}

/** The chat's part of the stored work. */
export interface ChatState {
  lines: Line[];
  /** What the server needs to know of the earlier turns. */
  conversation?: unknown;
  /** The text of a request that was under way. */
  pending?: string;
  /** The text that was typed and not sent. */
  draft?: string;
  /** The images of both. */
  images?: File[];
  /** The batches of the open proposal. */
  proposal?: Operation[][];
}

/** A request that is under way. */
interface Turn {
  sent: Draft;
  controller: AbortController;
}

/** Sends requests, and holds the proposal that they lead to until the user accepts or drops it. */
export class Chat {
  readonly #composer = new Composer(() => this.#send());
  readonly #models = new ModelPicker((model) => this.#composer.allowImages(model?.images ?? false));
  readonly #review = new Review();
  readonly #status = new Status();
  #conversation: unknown;
  #proposal: Proposal | undefined;
  #turn: Turn | undefined;
  /** Settles once the last request, or the accepting of a proposal, is over. */
  #idle: Promise<void> = Promise.resolve();

  constructor(private readonly host: Host) {
    byId('cancel').onclick = () => this.#turn?.controller.abort();
    byId('accept').onclick = () => (this.#idle = this.#accept().catch(sayError));
    byId('drop').onclick = () => this.#drop();
  }

  state(): ChatState {
    const { text, images } = this.#composer.draft();
    return {
      lines: lines(),
      conversation: this.#conversation,
      pending: this.#turn?.sent.text,
      draft: text,
      images: [...(this.#turn?.sent.images ?? []), ...images],
      proposal: this.#proposal?.batches,
    };
  }

  /** Takes up the chat of other work. Text that is typed stays, unless that work has a draft of its own. */
  restore({ lines, conversation, pending, draft, images = [], proposal }: ChatState): void {
    restore(lines);
    this.#conversation = conversation;
    this.#offer(undefined);
    const typed = this.#composer.take().text;
    this.#composer.putBack({ text: draft || typed, images });
    if (pending !== undefined) {
      say('note', 'This request was interrupted. Send it again.');
      this.#composer.putBack({ text: pending, images: [] });
    }
    if (proposal) reporting(async () => this.#offer(new Proposal(await this.#current(), proposal)))();
  }

  /** Cancels the request that is under way, or else drops the proposal. */
  escape(): void {
    if (this.#turn) this.#turn.controller.abort();
    else this.#drop();
  }

  /** Cancels any request, and waits until it has left its last line. */
  stop(): Promise<void> {
    this.#turn?.controller.abort();
    return this.#idle;
  }

  #send(): void {
    const { text, images } = this.#composer.draft();
    if (this.#turn || (!text.trim() && images.length === 0)) return;
    const turn = { sent: this.#composer.take(), controller: new AbortController() };
    this.#setTurn(turn);
    say('user', [text.trim(), ...images.map(({ name }) => `[${name}]`)].join('\n').trim());
    this.#idle = this.#idle.then(() => this.#run(turn));
  }

  async #run({ sent, controller: { signal } }: Turn): Promise<void> {
    try {
      await this.host.changed();
      // A reply to a proposal is about the diagram as that would leave it.
      const asked = this.#proposal?.after ?? (await this.#current());
      const answer = await this.#ask(asked, sent, signal);
      if (answer.text) say('assistant', answer.text);
      const proposal = answer.operations && (await this.#proposalFor(asked, answer.operations));
      signal.throwIfAborted();
      this.#conversation = answer.conversation;
      if (proposal?.isEmpty()) say('note', 'That leaves nothing to change.');
      if (proposal) this.#offer(proposal.isEmpty() ? undefined : proposal);
    } catch (error) {
      if (signal.aborted) say('note', 'Cancelled.');
      else sayError(error);
      this.#composer.putBack(sent);
    }
    this.#setTurn(undefined);
    await this.host.changed();
  }

  async #ask(diagram: Diagram, { text, images }: Draft, signal: AbortSignal): Promise<server.Answer> {
    const model = await this.#models.chosen();
    const asked = {
      model: model.name,
      xml: diagram.xml(),
      text: text.trim(),
      images: await Promise.all(images.map(encoded)),
      conversation: this.#conversation,
    };
    const words = new StreamedWords();
    this.#status.start(model.name);
    try {
      return await server.ask(asked, signal, (progress) => {
        if (progress.calling || progress.retrying) words.clear();
        if (progress.text) words.add(progress.text);
        this.#status.hear(progress);
      });
    } finally {
      words.clear();
      this.#status.stop();
    }
  }

  async #proposalFor(asked: Diagram, operations: Operation[]): Promise<Proposal> {
    if (this.#proposal) return this.#proposal.refined(operations);
    const now = await this.#current();
    // Shapes may have been moved meanwhile, which the model does not see.
    if (asked.diff(now).differences.length > 0 && asked.brief() !== now.brief()) throw new Error(CHANGED);
    return new Proposal(now, [operations]);
  }

  async #accept(): Promise<void> {
    const proposal = this.#proposal;
    if (!proposal) return;
    const { assist, view } = this.host.editor();
    this.#offer(undefined);
    await assist.edit((now) => {
      if (now.xml() !== proposal.before.xml()) throw new Error(CHANGED);
      return proposal.applyTo(now);
    });
    if (proposal.isNewDiagram()) view.fit();
    else await view.follow(proposal.changedIds());
    say('note', 'Accepted.');
    await this.host.changed();
  }

  #drop(): void {
    if (!this.#proposal) return;
    this.#offer(undefined);
    say('note', 'Dropped.');
    void this.host.changed();
  }

  #offer(proposal: Proposal | undefined): void {
    this.#keepFocus('#proposal *');
    this.#proposal = proposal;
    this.#review.show(proposal);
    this.#composer.setRefining(proposal !== undefined);
    this.#status.setResting(proposal ? 'Accept or drop the proposal, or reply to refine it.' : '');
  }

  #setTurn(turn: Turn | undefined): void {
    this.#keepFocus('#send, #cancel');
    this.#turn = turn;
    for (const id of ['send', 'accept', 'drop']) byId(id).disabled = turn !== undefined;
    byId('cancel').hidden = turn === undefined;
  }

  /** Moves the focus to the request's field, if it is on a control that is about to go. */
  #keepFocus(controls: string): void {
    if (document.activeElement?.matches(controls)) this.#composer.focus();
  }

  #current(): Promise<Diagram> {
    const editor = this.host.editor();
    editor.commitTyping();
    return editor.assist.diagram();
  }
}
