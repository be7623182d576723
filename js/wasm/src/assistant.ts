import { messageOf } from './custom.js';
import { type Diagram, nameOf } from './diagram.js';
import { guarded, newName, send } from './engine.js';
import { BpmnError } from './error.js';
import type {
  Answer,
  Capabilities,
  ModelReply,
  ModelRequest,
  Progress,
  Request,
  TurnEvent,
} from './generated/types.js';

/** A language model. The least that works is `{ complete: (request) => generate(request.prompt) }`. */
export interface Provider {
  capabilities?: Capabilities;
  /** Returns the model's whole reply. To stream it, also pass each piece to `onText` as it comes. */
  complete(
    request: ModelRequest,
    call: { signal?: AbortSignal; onText(text: string): void },
  ): Promise<ModelReply | string> | ModelReply | string;
}

export interface AssistantOptions {
  /** The saved `conversation` of an earlier assistant, to continue it. */
  conversation?: string;
  /** The most bytes that the model may say in a reply. It is 1 MiB if left out. */
  maxReplyBytes?: number;
}

export interface RequestOptions {
  /** Pictures for the model to look at. Their `bytes` are raw, or a string in base 64. */
  images?: { mediaType: string; bytes: Uint8Array | string }[];
  /** Allows only words for an answer, and no proposal. */
  readOnly?: boolean;
  /** Cancels the request when aborted. The promise then rejects at once, with the signal's reason. */
  signal?: AbortSignal;
  /** Called with each report of progress. If it throws, the request rejects with that error. */
  onProgress?(progress: Progress): void;
}

/** A conversation about a diagram. Nothing changes until the host accepts a proposal. */
export class Assistant {
  /** The conversation so far, as JSON text. Store it, and pass it to a new assistant to continue. */
  conversation?: string;
  readonly #maxReplyBytes?: number;

  constructor(
    private readonly provider: Provider,
    options: AssistantOptions = {},
  ) {
    this.conversation = options.conversation;
    this.#maxReplyBytes = options.maxReplyBytes;
  }

  /** Asks the language model for an edit or an answer about `diagram`, or for a new process if it is empty. */
  async request(diagram: Diagram, text: string, options: RequestOptions = {}): Promise<Answer> {
    const { readOnly, signal, onProgress } = options;
    const question = {
      text,
      images: options.images?.map(({ mediaType, bytes }) => ({ mediaType, bytes: base64(bytes) })),
      readOnly,
      conversation: this.conversation,
      maxReplyBytes: this.#maxReplyBytes,
      capabilities: this.provider.capabilities,
    };
    const [turn, owner] = [newName(), guarded((session) => session)];
    const advance = (request: Request): TurnEvent | undefined => {
      if (guarded((session) => session !== owner))
        throw new BpmnError('internal', 'another call failed while this request was under way; send it again');
      const events = send(request, 'events');
      events.forEach((event) => 'progress' in event && onProgress?.(event.progress));
      return events.at(-1);
    };
    const resume = (input: ModelReply | string): TurnEvent | undefined => advance({ method: 'resume', turn, input });
    try {
      for (let event = advance({ method: 'ask', diagram: nameOf(diagram), turn, question }); event;) {
        if ('done' in event) {
          const { answer, conversation } = event.done;
          this.conversation = conversation;
          return answer;
        }
        event = 'request' in event ? await this.#ask(event.request, resume, signal) : undefined;
      }
      throw new BpmnError('internal', 'the request stopped without an answer');
    } finally {
      send({ method: 'cancel', turn }, 'done');
    }
  }

  async #ask(
    request: ModelRequest,
    resume: (input: ModelReply | string) => TurnEvent | undefined,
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
        resume(text);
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
      const message = `the provider failed: ${messageOf(error)}`;
      throw new BpmnError('provider', message, [], undefined, { cause: error });
    } finally {
      ended.abort();
    }
    if (typeof reply === 'string') reply = { text: reply };
    if (typeof reply?.text !== 'string') {
      throw new BpmnError('provider', 'the provider gave no reply; `complete` must return a string or `{ text }`');
    }
    return resume(reply);
  }
}

function base64(bytes: Uint8Array | string): string {
  if (typeof bytes === 'string') return bytes;
  if (!(bytes instanceof Uint8Array)) throw new BpmnError('malformed', 'give an image as a Uint8Array, or in base 64');
  return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(''));
}
