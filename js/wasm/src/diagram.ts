import { type Engine, guarded, jsonOf } from './engine.js';
import { BpmnError } from './error.js';
import type { wasm_bindgen } from './generated/glue.js';
import type {
  Changes,
  CompileOptions,
  Diff,
  Fix,
  Marker,
  OpenOptions,
  Operation,
  Outcome,
  Outline,
  Problem,
  Proposal,
  Step,
  TrustScore,
} from './generated/types.js';

type Document = wasm_bindgen.Document;

/** For bytes of our own, which edits may have taken past the limits of a file. */
const UNLIMITED = { maxBytes: 2 ** 31, maxDepth: 2 ** 31 };

/** What makes an element agentic. */
export type Profile = NonNullable<Step['agentic']>;

/** Gives the assistant a diagram's document. */
export let documentOf: (diagram: Diagram, engine: Engine) => Document;

/** A BPMN file with its undo history. Edits are checked and drawn, and all that they do not touch keeps its bytes. */
export class Diagram {
  #open: { document: Document; engine: Engine } | undefined;
  /** From these the document is read again if the engine had to be replaced. */
  #bytes: Uint8Array;
  readonly #ownOptions: OpenOptions;

  static {
    documentOf = (diagram, engine) => diagram.#document(engine);
  }

  private constructor(read: (engine: Engine, options: string) => Document, options: OpenOptions) {
    const json = jsonOf(options);
    this.#open = guarded((engine) => ({ engine, document: read(engine, json) }));
    this.#ownOptions = { ...options, ...UNLIMITED };
    this.#bytes = this.#call((document) => document.bytes());
  }

  /** Reads BPMN XML: the bytes of a file in the encoding that it names, or text that is decoded already. */
  static open(source: Uint8Array | ArrayBuffer | string, options: OpenOptions = {}): Diagram {
    if (typeof source === 'string')
      return new Diagram((engine, chosen) => engine.Document.parse(source, chosen), options);
    const bytes = source instanceof ArrayBuffer ? new Uint8Array(source) : source;
    if (!(bytes instanceof Uint8Array)) throw new BpmnError('malformed', 'give the bytes of a BPMN file, or its text');
    return new Diagram((engine, chosen) => engine.Document.read(bytes, chosen), options);
  }

  /** A new diagram, drawn. An empty list gives one that the assistant can fill. */
  static fromOutline(outline: Outline | Step[], options: OpenOptions = {}): Diagram {
    const json = jsonOf(outline);
    return new Diagram((engine, chosen) => engine.Document.build(json, chosen), options);
  }

  /** The file, in the encoding that it was read in. */
  bytes(): Uint8Array<ArrayBuffer> {
    return this.#bytes.slice();
  }

  /** The file as text. Save {@link bytes}, since its declaration may name another encoding than UTF-8. */
  xml(): string {
    return this.#call((document) => document.xml());
  }

  /** Whether it has a drawing. {@link layout} gives it one. */
  hasDrawing(): boolean {
    return this.#call((document) => document.has_drawing());
  }

  /** The diagram as nested JSON, and a note of each thing in a broken file that this cannot show. */
  outline(): { outline: Outline; notes: string[] } {
    const [outline, notes] = this.#json<[Outline, string[]]>((document) => document.outline());
    return { outline, notes };
  }

  /** The diagram as compact text, for a language model to read. */
  brief(): string {
    return this.#call((document) => document.brief());
  }

  /** Carries out a batch as one step: all of it, or nothing. */
  apply(operations: Operation[]): Outcome {
    const json = jsonOf(operations);
    return this.#edit((document) => document.apply(json));
  }

  /** Carries out what the assistant proposed, unless the diagram has changed since. */
  accept(proposal: Proposal): Outcome {
    if (typeof proposal?.basis !== 'string') throw new BpmnError('malformed', 'give the `proposal` of an answer');
    if (proposal.basis !== this.#call((document) => document.fingerprint())) {
      throw new BpmnError('stale', 'the diagram has changed since this proposal was made; ask for a new one');
    }
    return this.apply(proposal.operations);
  }

  /** Takes back the last step, down to the bytes. `undefined` if there is none. */
  undo(): Changes | undefined {
    return this.#edit<Changes | null>((document) => document.undo()) ?? undefined;
  }

  /** Makes the last undone step again. `undefined` if there is none. */
  redo(): Changes | undefined {
    return this.#edit<Changes | null>((document) => document.redo()) ?? undefined;
  }

  /** All problems. Each fix was tried on a copy, which takes time: leave them out where they are not shown. */
  check({ fixes = true }: { fixes?: boolean } = {}): Problem[] {
    return this.#json((document) => document.check(fixes));
  }

  /** Carries out one of a problem's fixes. */
  fix(fix: Fix): Outcome {
    if (!fix?.operations) throw new BpmnError('malformed', 'give one of the `fixes` of a problem');
    return this.apply(fix.operations);
  }

  /** Carries out, as one step, each fix that has no alternative and needs no consent. */
  fixAll(): Outcome {
    return this.#edit((document) => document.fix_all());
  }

  /** Makes a new drawing, as one step, and changes nothing else. */
  layout(): Outcome {
    return this.#edit((document) => document.layout());
  }

  /** A picture of it. */
  svg(): string {
    return this.#call((document) => document.svg());
  }

  /** How a later diagram differs from this one. */
  diff(later: Diagram): Diff {
    return JSON.parse(this.#with(later, (document, other) => document.diff(other)));
  }

  /** A picture of this diagram above a later one, with the differences marked. */
  diffSvg(later: Diagram): string {
    return this.#with(later, (document, other) => document.diff_svg(other));
  }

  /** What makes an element agentic, if it is. */
  profile(id: string): Profile | undefined {
    const text = String(id);
    return this.#json<Profile | null>((document) => document.profile(text)) ?? undefined;
  }

  /** The agentic notation, for a host that draws on its own canvas. */
  markers(): Marker[] {
    return this.#json((document) => document.markers());
  }

  /** How far the work of agents can be trusted at each node. */
  trust(): TrustScore[] {
    return this.#json((document) => document.trust());
  }

  /** An agentic diagram as plain executable BPMN, and what its user should know. */
  compile(options: CompileOptions = {}): { diagram: Diagram; notes: string[] } {
    const json = jsonOf(options);
    const [xml, notes] = this.#json<[string, string[]]>((document) => document.compile(json));
    return { diagram: Diagram.open(xml, this.#ownOptions), notes };
  }

  /** A copy without the history. */
  clone(): Diagram {
    return Diagram.open(this.#bytes, this.#ownOptions);
  }

  /** Frees its wasm memory now, and not when it is collected. It stays usable, without its history. */
  free(): void {
    const open = this.#open;
    this.#open = undefined;
    guarded((engine) => engine === open?.engine && open.document.free());
  }

  #document(engine: Engine): Document {
    if (this.#open?.engine !== engine)
      this.#open = { engine, document: engine.Document.read(this.#bytes, jsonOf(this.#ownOptions)) };
    return this.#open.document;
  }

  #call<T>(call: (document: Document) => T): T {
    return guarded((engine) => call(this.#document(engine)));
  }

  #with<T>(other: Diagram, call: (document: Document, other: Document) => T): T {
    if (!(other instanceof Diagram)) throw new BpmnError('malformed', 'give a Diagram to compare with');
    return guarded((engine) => call(this.#document(engine), other.#document(engine)));
  }

  #json<T>(call: (document: Document) => string): T {
    return JSON.parse(this.#call(call));
  }

  #edit<T = Outcome>(call: (document: Document) => string): T {
    const result = this.#json<T>(call);
    this.#bytes = this.#call((document) => document.bytes());
    return result;
  }
}
