import { guarded, jsonOf, newName, type Result, resultOf, send, type Session } from './engine.js';
import { BpmnError } from './error.js';
import type {
  Changes,
  Choice,
  CompileOptions,
  Conflict,
  Diff,
  Fix,
  Marker,
  Neighbours,
  Operation,
  Outcome,
  Outline,
  Paths,
  Problem,
  Proposal,
  Relation,
  Replayed,
  ReplayOptions,
  Request,
  RunState,
  Step,
  TrustScore,
} from './generated/types.js';
import { copyOf, type OpenOptions, toWire } from './options.js';

/** Limits for reading a diagram's own bytes again, since edits may have taken it past those of its file. */
const UNLIMITED = { maxBytes: 2 ** 31, maxDepth: 2 ** 31 };

/** The settings that make an element agentic, such as an agent's role and trust. */
export type Profile = NonNullable<Step['agentic']>;

/** How to resolve the conflicts of a merge. */
export interface MergeChoices {
  /** The choice for each conflict, under its name. */
  choices?: Record<string, Choice>;
  /** The choice for all other conflicts. */
  others?: Choice;
}

/** The result of a merge. Its diagram opens even if there are conflicts. */
export interface Merged {
  diagram: Diagram;
  conflicts: Conflict[];
  notes: string[];
}

/** Opens a copy of a diagram in the session under another name. */
export let openAs: (diagram: Diagram, name: string) => void;

/** Returns the name under which a diagram is open in the session. */
export let nameOf: (diagram: Diagram) => string;

const close = (diagram: string): unknown => send({ method: 'close', diagram }, 'done');
const collected = new FinalizationRegistry(close);

/** A BPMN file with its undo history. Edits are checked and drawn, and all that they do not touch keeps its bytes. */
export class Diagram {
  readonly #name = newName();
  /** The session that has this diagram open. In any other it is read again from `#bytes`. */
  #session: Session | undefined;
  #bytes: Uint8Array;
  readonly #ownOptions: OpenOptions;

  static {
    nameOf = (diagram) => diagram.#opened();
    openAs = (diagram, name) => openBytes(name, diagram.#bytes, diagram.#ownOptions);
  }

  private constructor(open: (name: string) => void, options: OpenOptions) {
    open(this.#name);
    collected.register(this, this.#name);
    this.#session = guarded((session) => session);
    this.#ownOptions = copyOf({ ...options, ...UNLIMITED });
    this.#bytes = guarded((session) => session.bytes(this.#name));
  }

  /** Reads BPMN XML: the bytes of a file in the encoding that it names, or text that is decoded already. */
  static open(source: Uint8Array | ArrayBuffer | string, options: OpenOptions = {}): Diagram {
    if (typeof source === 'string')
      return new Diagram(
        (diagram) => send({ method: 'open', diagram, xml: wellFormed(source), options: toWire(options) }, 'done'),
        options,
      );
    const bytes = source instanceof ArrayBuffer ? new Uint8Array(source) : source;
    if (!(bytes instanceof Uint8Array)) throw new BpmnError('malformed', 'give the bytes of a BPMN file, or its text');
    return new Diagram((diagram) => openBytes(diagram, bytes, options), options);
  }

  /** Builds and draws a new diagram from nested JSON. An empty list gives one that the assistant can fill. */
  static fromOutline(outline: Outline | Step[], options: OpenOptions = {}): Diagram {
    return new Diagram(
      (diagram) => send({ method: 'create', diagram, outline, options: toWire(options) }, 'done'),
      options,
    );
  }

  /** Returns the file, in the encoding that it was read in. */
  bytes(): Uint8Array<ArrayBuffer> {
    return this.#bytes.slice();
  }

  /** Returns the file as text. To save it, use {@link bytes}, since its declaration may not name UTF-8. */
  xml(): string {
    return send({ method: 'xml', diagram: this.#opened() }, 'xml');
  }

  /** Returns the file as text that a strict canvas, such as bpmn-js, can read. It is not for saving. */
  canvasXml(): string {
    return send({ method: 'canvasXml', diagram: this.#opened() }, 'xml');
  }

  /**
   * Takes over edits that were made on a canvas, as one undo step. `before` and `after` are the XML that the canvas wrote
   * before and after them, and `renamed` has the new id under each old one. Only what differs is written to the file.
   */
  carry(before: string, after: string, renamed: Record<string, string> = {}): Changes {
    const texts = { before: wellFormed(String(before)), after: wellFormed(String(after)) };
    return this.#edit({ method: 'carry', diagram: this.#opened(), ...texts, renamed }, 'changes') as Changes;
  }

  /** Returns the process engine that the options name, or else the one that the file is for. */
  engine(): NonNullable<Result<'engine'>> | undefined {
    return send({ method: 'engine', diagram: this.#opened() }, 'engine') ?? undefined;
  }

  /** Returns whether the file has a drawing (BPMN DI). {@link layout} gives it one. */
  hasDrawing(): boolean {
    return send({ method: 'hasDrawing', diagram: this.#opened() }, 'hasDrawing');
  }

  /** Returns the diagram as nested JSON, and a note for each thing in a broken file that the JSON cannot show. */
  outline(): { outline: Outline; notes: string[] } {
    return send({ method: 'outline', diagram: this.#opened() }, 'outline');
  }

  /** Returns the diagram as compact text, for a language model to read. */
  brief(): string {
    return send({ method: 'brief', diagram: this.#opened() }, 'brief').text;
  }

  /** Returns the diagram as compact text, with each element's engine settings, such as its job type. */
  briefWithSettings(): string {
    return send({ method: 'brief', diagram: this.#opened(), settings: true }, 'brief').text;
  }

  /** Applies a batch of operations as one undo step. If any of them fails, nothing changes. */
  apply(operations: Operation[]): Outcome {
    return this.#edit({ method: 'apply', diagram: this.#opened(), operations }, 'outcome');
  }

  /** Applies the edit that the assistant proposed. It throws `stale` if the diagram has changed since. */
  accept(proposal: Proposal): Outcome {
    if (typeof proposal?.basis !== 'string') throw new BpmnError('malformed', 'give the `proposal` of an answer');
    const { operations, basis } = proposal;
    return this.#edit({ method: 'apply', diagram: this.#opened(), operations, basis }, 'outcome');
  }

  /** Takes back the last edit, restoring the file's bytes. Returns `undefined` if there is nothing to undo. */
  undo(): Changes | undefined {
    return this.#edit({ method: 'undo', diagram: this.#opened() }, 'changes') ?? undefined;
  }

  /** Makes the last undone edit again. Returns `undefined` if there is nothing to redo. */
  redo(): Changes | undefined {
    return this.#edit({ method: 'redo', diagram: this.#opened() }, 'changes') ?? undefined;
  }

  /** Returns all problems. Each fix is tried on a copy, which takes time, so pass `fixes: false` if none is shown. */
  check({ fixes = true }: { fixes?: boolean } = {}): Problem[] {
    return send({ method: 'check', diagram: this.#opened(), fixes: Boolean(fixes) }, 'problems');
  }

  /** Applies one of the `fixes` of a problem, as one undo step. */
  fix(fix: Fix): Outcome {
    if (!fix?.operations) throw new BpmnError('malformed', 'give one of the `fixes` of a problem');
    return this.apply(fix.operations);
  }

  /** Applies, as one undo step, each fix that is the only one for its problem and needs no consent. */
  fixAll(): Outcome {
    return this.#edit({ method: 'fixAll', diagram: this.#opened() }, 'outcome');
  }

  /**
   * Replaces the drawing with a new one, as one undo step. `diagram` limits that to one `BPMNDiagram`, given by its id or
   * by that of what it shows.
   */
  layout({ diagram }: { diagram?: string } = {}): Outcome {
    return this.#edit({ method: 'layout', diagram: this.#opened(), only: diagram }, 'outcome');
  }

  /** Returns a picture as SVG. `diagram` picks a `BPMNDiagram`, as for {@link layout}. */
  svg({ diagram }: { diagram?: string } = {}): string {
    return send({ method: 'svg', diagram: this.#opened(), only: diagram }, 'svg');
  }

  /**
   * Starts a run, takes `moves`, and returns where the tokens are and what is possible next. A move is its number, from 1,
   * among those that are possible then, or the id of a node or flow.
   */
  step(moves: (string | number)[] = []): RunState {
    return send({ method: 'step', diagram: this.#opened(), moves: named(moves) }, 'state');
  }

  /** Returns an SVG picture of where a run stands after `moves`. */
  stepSvg(moves: (string | number)[] = []): string {
    return send({ method: 'stepSvg', diagram: this.#opened(), moves: named(moves) }, 'svg');
  }

  /** Returns what can come before, after and beside the step with this id or label. */
  neighbours(step: string): Neighbours {
    return send({ method: 'neighbours', diagram: this.#opened(), step }, 'neighbours');
  }

  /** Returns in which orders two steps can happen, and whether one can without the other. */
  relation(first: string, second: string): Relation {
    return send({ method: 'relation', diagram: this.#opened(), first, second }, 'relation');
  }

  /** Returns runs that together take every flow, timers and errors included. */
  paths(): Paths {
    return send({ method: 'paths', diagram: this.#opened() }, 'paths');
  }

  /** Returns an SVG picture of one of the {@link paths}, counted from 1. */
  pathSvg(number: number): string {
    return send({ method: 'pathSvg', diagram: this.#opened(), number }, 'svg');
  }

  /** Aligns an event log in XES or CSV, plain or gzipped. With `picture`, the result has the painted diagram as `svg`. */
  replay(
    log: Uint8Array | ArrayBuffer | string,
    { picture, ...options }: ReplayOptions & { picture?: boolean } = {},
  ): Replayed {
    const diagram = this.#opened();
    if (typeof log === 'string')
      return send({ method: 'replay', diagram, log: wellFormed(log), options, picture }, 'replay');
    const [bytes, json] = [log instanceof ArrayBuffer ? new Uint8Array(log) : log, jsonOf(options)];
    if (!(bytes instanceof Uint8Array)) throw new BpmnError('malformed', 'give the bytes of an event log, or its text');
    return resultOf(
      guarded((session) => session.replay(diagram, bytes, json, Boolean(picture))),
      'replay',
    );
  }

  /** Returns how a later diagram differs from this one. */
  diff(later: Diagram): Diff {
    return send({ method: 'diff', ...this.#pairedWith(later) }, 'diff');
  }

  /** Returns an SVG picture of this diagram above a later one, with the differences marked. */
  diffSvg(later: Diagram): string {
    return send({ method: 'diffSvg', ...this.#pairedWith(later) }, 'svg');
  }

  /** Merges this diagram, "ours", with `theirs`, both of which were made from `base`. All three stay as they are. */
  merge(base: Diagram, theirs: Diagram, { choices, others }: MergeChoices = {}): Merged {
    const sides = { ...this.#sides(base, theirs), choices, others };
    let found = { conflicts: [] as Conflict[], notes: [] as string[] };
    const open = (diagram: string): unknown => (found = send({ method: 'merge', diagram, sides }, 'merge'));
    return { diagram: new Diagram(open, this.#ownOptions), ...found };
  }

  /** Returns an SVG picture of the three sides of a {@link merge}, with its conflicts marked. */
  mergeSvg(base: Diagram, theirs: Diagram): string {
    return send({ method: 'mergeSvg', sides: this.#sides(base, theirs) }, 'svg');
  }

  /** Returns the agentic settings of the element with this id, or `undefined` if it has none. */
  profile(id: string): Profile | undefined {
    return (send({ method: 'profile', diagram: this.#opened(), id: String(id) }, 'profile') as Profile) ?? undefined;
  }

  /** Returns the markers of the agentic notation, for a host that draws on its own canvas. */
  markers(): Marker[] {
    return send({ method: 'markers', diagram: this.#opened() }, 'markers');
  }

  /** Returns how far the work of agents can be trusted at each node, from 0 to 100. */
  trust(): TrustScore[] {
    return send({ method: 'trust', diagram: this.#opened() }, 'trust');
  }

  /** Compiles an agentic diagram into plain executable BPMN. Returns the new diagram, and notes for its user. */
  compile(options: CompileOptions = {}): { diagram: Diagram; notes: string[] } {
    const { xml, notes } = send({ method: 'compile', diagram: this.#opened(), options }, 'compiled');
    return { diagram: Diagram.open(xml, this.#ownOptions), notes };
  }

  /** Returns a copy of the diagram, without the undo history. */
  clone(): Diagram {
    return Diagram.open(this.#bytes, this.#ownOptions);
  }

  /** Frees the diagram's wasm memory without waiting for garbage collection. It stays usable, without its history. */
  free(): void {
    this.#session = undefined;
    close(this.#name);
  }

  /** Returns the diagram's name, after opening it again if it was freed or the session was replaced. */
  #opened(): string {
    const current = guarded((session) => session);
    if (this.#session !== current) openBytes(this.#name, this.#bytes, this.#ownOptions);
    this.#session = current;
    return this.#name;
  }

  #pairedWith(later: Diagram): { diagram: string; later: string } {
    if (!(later instanceof Diagram)) throw new BpmnError('malformed', 'give a Diagram to compare with');
    return { diagram: this.#opened(), later: later.#opened() };
  }

  #sides(base: Diagram, theirs: Diagram): { base: string; ours: string; theirs: string } {
    return { base: this.#pairedWith(base).later, ours: this.#opened(), theirs: this.#pairedWith(theirs).later };
  }

  #edit<Key extends string>(request: Request, key: Key): Result<Key> {
    const result = send(request, key);
    this.#bytes = guarded((session) => session.bytes(this.#name));
    return result;
  }
}

function openBytes(name: string, bytes: Uint8Array, options: OpenOptions): void {
  const json = jsonOf(toWire(options));
  const response = guarded((session) => session.open(name, bytes, json));
  resultOf(response, 'done');
}

function named(moves: (string | number)[]): string[] {
  if (!Array.isArray(moves)) throw new BpmnError('malformed', 'give a list of moves');
  return moves.map(String);
}

/** Replaces each lone surrogate, which JSON would escape and Rust refuse, as encoding to UTF-8 does. */
function wellFormed(text: string): string {
  return text.replace(/\p{Surrogate}/gu, '\uFFFD');
}
