import { byId, element, messageOf } from '../dom.js';

export interface Line {
  who: 'user' | 'assistant' | 'note' | 'error';
  text: string;
}

/** How far from its end the log may be scrolled, in pixels, and still follow what is added. */
const NEAR_END = 40;

const log = byId<HTMLElement>('log');
let said: Line[] = [];

const scrollToEnd = (): void => log.scrollTo(0, log.scrollHeight);
// The panels around it grow and shrink, and the last line should stay in sight.
new ResizeObserver(scrollToEnd).observe(log);

export function say(who: Line['who'], text: string): void {
  said.push({ who, text });
  log.append(element('p', text, who));
  scrollToEnd();
}

export function sayError(error: unknown): void {
  say('error', messageOf(error));
}

/** An event handler whose failure is told in the chat. */
export function reporting(work: () => unknown): () => void {
  return () => void (async () => work())().catch(sayError);
}

export function lines(): Line[] {
  return [...said];
}

export function restore(earlier: Line[]): void {
  said = [...earlier];
  log.replaceChildren(...said.map(({ who, text }) => element('p', text, who)));
  scrollToEnd();
}

/** The words of an answer as they arrive. They are no line of the log, so a reload keeps no half sentence. */
export class StreamedWords {
  readonly #line = Object.assign(element('p', '', 'assistant'), { ariaBusy: 'true' });

  add(words: string): void {
    const isAtEnd = log.scrollHeight - log.scrollTop - log.clientHeight < NEAR_END;
    if (!this.#line.isConnected) log.append(this.#line);
    this.#line.append(words);
    if (isAtEnd) scrollToEnd();
  }

  clear(): void {
    this.#line.replaceChildren();
    this.#line.remove();
  }
}
