import { byId, element } from './dom.js';

export interface Line {
  who: 'user' | 'assistant' | 'note' | 'error';
  text: string;
}

const log = byId<HTMLElement>('log');
// The panels above it grow and shrink, and the last line should stay in sight.
new ResizeObserver(() => log.scrollTo(0, log.scrollHeight)).observe(log);

export function say(who: Line['who'], text: string): HTMLElement {
  const line = log.appendChild(element('p', text, who));
  line.scrollIntoView({ block: 'nearest' });
  return line;
}

export function sayError(error: unknown): void {
  say('error', error instanceof Error ? error.message : String(error));
}

/** An event handler whose failure is told in the chat. */
export function reporting(work: () => unknown): () => void {
  return () => void (async () => work())().catch(sayError);
}

export function lines(): Line[] {
  return [...log.children].map((line) => ({ who: line.className as Line['who'], text: line.textContent ?? '' }));
}

export function restore(earlier: Line[]): void {
  log.replaceChildren();
  earlier.forEach(({ who, text }) => say(who, text));
}
