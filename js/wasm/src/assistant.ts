import { type Diagram, documentOf } from './diagram.js';
import { guarded, jsonOf } from './engine.js';
import { BpmnError } from './error.js';
import type { Answer, Capabilities, ModelReply, ModelRequest, Progress, TurnEvent } from './generated/types.js';

/** A language model. The least that works is `{ complete: (request) => generate(request.prompt) }`. */
export interface Provider {
  capabilities?: Capabilities;
  /** Gives the whole reply. To stream it, also hand each piece to `onText` as it comes. */
  complete(
    request: ModelRequest,
    call: { signal?: AbortSignal; onText(text: string): void },
  ): Promise<ModelReply | string> | ModelReply | string;
}

export interface AssistantOptions {
  /** The `conversation` of an earlier assistant. */
  conversation?: string;
  /** The most bytes that the model may say in a reply. It is 1 MiB if left out. */
  maxReplyBytes?: number;
}

export interface RequestOptions {
  /** The bytes of each are raw, or in base 64. */
  images?: { mediaType: string; bytes: Uint8Array | string }[];
  /** Allows only words for an answer, and no proposal. */
  readOnly?: boolean;
  /** Aborting it rejects the request at once, with its reason. */
  signal?: AbortSignal;
  /** What it throws rejects the request. */
  onProgress?(progress: Progress): void;
}

/** A conversation about a diagram. Nothing changes until the host accepts a proposal. */
export class Assistant {
  /** What was said so far. Store it, and pass it to a new assistant to go on. */
  conversation?: string;
  readonly #maxReplyBytes?: number;

  constructor(
    private readonly provider: Provider,
    options: AssistantOptions = {},
  ) {
    this.conversation = options.conversation;
    this.#maxReplyBytes = options.maxReplyBytes;
  }

  /** Asks for a change or an answer, or for a new process if the diagram is empty. */
  async request(diagram: Diagram, text: string, options: RequestOptions = {}): Promise<Answer> {
    const { readOnly = false, signal, onProgress } = options;
    const images = (options.images ?? []).map((image) => ({ media_type: image.mediaType, bytes: base64(image.bytes) }));
    const asked = jsonOf({
      text,
      images,
      read_only: readOnly,
      conversation: this.conversation,
      max_reply_bytes: this.#maxReplyBytes,
      capabilities: this.provider.capabilities ?? {},
    });
    const [turn, owner] = guarded((engine) => [engine.Turn.about(documentOf(diagram, engine), asked), engine] as const);
    const resume = (input: unknown): TurnEvent | undefined => {
      const json = jsonOf(input);
      const events: TurnEvent[] = guarded((engine) => {
        if (engine !== owner)
          throw new BpmnError('internal', 'another call failed while this request was under way; send it again');
        return JSON.parse(turn.resume(json));
      });
      events.forEach((event) => 'progress' in event && onProgress?.(event.progress));
      return events.at(-1);
    };
    try {
      for (let event = resume('start'); event;) {
        if ('done' in event) {
          const { answer, conversation } = event.done;
          this.conversation = conversation;
          return answer;
        }
        event = 'request' in event ? await this.#ask(event.request, resume, signal) : undefined;
      }
      throw new BpmnError('internal', 'the request stopped without an answer');
    } finally {
      guarded((engine) => engine === owner && turn.free());
    }
  }

  async #ask(
    request: ModelRequest,
    resume: (input: unknown) => TurnEvent | undefined,
    signal?: AbortSignal,
  ): Promise<TurnEvent | undefined> {
    signal?.throwIfAborted();
    const [ended, failed] = [new AbortController(), new AbortController()];
    const stop = signal ? AbortSignal.any([signal, failed.signal]) : failed.signal;
    const stopped = new Promise<never>((_, reject) =>
      stop.addEventListener('abort', () => reject(stop.reason), { signal: ended.signal }),
    );
    const onText = (text: string): void => {
      if (ended.signal.aborted || stop.aborted) return;
      try {
        if (typeof text !== 'string') throw new BpmnError('provider', 'the provider must give `onText` a string');
        resume({ text });
      } catch (error) {
        // Thrown from here, it would pass for a fault of the provider.
        failed.abort(error);
      }
    };
    let reply: ModelReply | string;
    try {
      reply = await Promise.race([stopped, (async () => this.provider.complete(request, { signal: stop, onText }))()]);
    } catch (error) {
      stop.throwIfAborted();
      const message = `the provider failed: ${error instanceof Error ? error.message : error}`;
      throw new BpmnError('provider', message, [], undefined, { cause: error });
    } finally {
      ended.abort();
    }
    if (typeof reply === 'string') reply = { text: reply };
    if (typeof reply?.text !== 'string') {
      throw new BpmnError('provider', 'the provider gave no reply; `complete` must return a string or `{ text }`');
    }
    return resume({ reply });
  }
}

function base64(bytes: Uint8Array | string): string {
  if (typeof bytes === 'string') return bytes;
  if (!(bytes instanceof Uint8Array)) throw new BpmnError('malformed', 'give an image as a Uint8Array, or in base 64');
  return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(''));
}
