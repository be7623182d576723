import { bases, type Diagram, documentOf } from './diagram.js';
import { guarded, jsonOf } from './engine.js';
import { BpmnError } from './error.js';
import type { Answer, Capabilities, Image, ModelReply, ModelRequest, Progress, TurnEvent } from './generated/types.js';

/** A language model. The least that works is `{ complete: (request) => generate(request.prompt) }`. */
export interface Provider {
  capabilities?: Capabilities;
  /** Gives the whole reply. To stream it, also hand each piece to `onText` as it comes. */
  complete(request: ModelRequest, call: { signal?: AbortSignal; onText(text: string): void }): Promise<ModelReply | string> | ModelReply | string;
}

export interface RequestOptions {
  images?: Image[];
  /** Allows only words for an answer, and no proposal. */
  readOnly?: boolean;
  /** Aborting it rejects the request at once, with its reason. */
  signal?: AbortSignal;
  onProgress?(progress: Progress): void;
}

/** A conversation about a diagram. Nothing changes until the host accepts a proposal. */
export class Assistant {
  constructor(
    private readonly provider: Provider,
    /** What was said so far. Store it, and pass it to a new assistant to go on. */
    public conversation?: string,
  ) {}

  /** Asks for a change or an answer, or for a new process if the diagram is empty. */
  async request(diagram: Diagram, text: string, options: RequestOptions = {}): Promise<Answer> {
    const { images = [], readOnly = false, signal, onProgress } = options;
    const asked = jsonOf({ text, images, read_only: readOnly, conversation: this.conversation, capabilities: this.provider.capabilities ?? {} });
    const basis = diagram.bytes();
    const [turn, owner] = guarded((engine) => [engine.Turn.about(documentOf(diagram, engine), asked), engine] as const);
    const resume = (input: unknown): TurnEvent | undefined => {
      const json = jsonOf(input);
      const events: TurnEvent[] = guarded((engine) => {
        if (engine !== owner) throw new BpmnError('internal', 'another call failed while this request was under way; send it again');
        return JSON.parse(turn.resume(json));
      });
      events.forEach((event) => 'progress' in event && onProgress?.(event.progress));
      return events.at(-1);
    };
    try {
      for (let event = resume('start'); event; ) {
        if ('done' in event) {
          const { answer, conversation } = event.done;
          this.conversation = conversation;
          if (answer.proposal) bases.set(answer.proposal, basis);
          return answer;
        }
        event = 'request' in event ? await this.#ask(event.request, resume, signal) : undefined;
      }
      throw new BpmnError('internal', 'the request stopped without an answer');
    } finally {
      guarded((engine) => engine === owner && turn.free());
    }
  }

  async #ask(request: ModelRequest, resume: (input: unknown) => TurnEvent | undefined, signal?: AbortSignal): Promise<TurnEvent | undefined> {
    signal?.throwIfAborted();
    const ended = new AbortController();
    const aborted = new Promise<never>((_, reject) => signal?.addEventListener('abort', () => reject(signal.reason), { signal: ended.signal }));
    const onText = (text: string): void => void (ended.signal.aborted || resume({ text }));
    let reply: ModelReply | string;
    try {
      reply = await Promise.race([aborted, (async () => this.provider.complete(request, { signal, onText }))()]);
    } catch (error) {
      signal?.throwIfAborted();
      throw new BpmnError('provider', `the provider failed: ${error instanceof Error ? error.message : error}`, [], undefined, { cause: error });
    } finally {
      ended.abort();
    }
    return resume({ reply: typeof reply === 'string' ? { text: reply } : reply });
  }
}
