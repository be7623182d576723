import { byId } from '../dom.js';
import type { Progress } from './server.js';

/** The seconds of silence after which the line counts them, and in which steps. */
const PATIENCE = 10;

/** The line that says what the chat is waiting for. */
export class Status {
  readonly #line = byId<HTMLElement>('status');
  #resting = '';
  /** What is being waited for, during a request. */
  #doing: string | undefined;
  #clock: ReturnType<typeof setInterval> | undefined;

  /** Sets what the line says between requests. */
  setResting(text: string): void {
    this.#resting = text;
    this.#line.textContent = this.#doing ?? text;
  }

  start(model: string): void {
    this.#show(model === 'local' ? 'Asking the built-in model. Its first use downloads 6 GB…' : 'Asking the model…');
  }

  hear({ text, status }: Progress): void {
    this.#show(status ?? (text ? 'The model is answering…' : (this.#doing ?? '')));
  }

  stop(): void {
    clearInterval(this.#clock);
    this.#doing = undefined;
    this.#line.textContent = this.#resting;
  }

  #show(doing: string): void {
    this.#doing = doing;
    // A screen reader would read the same words again.
    if (this.#line.textContent !== doing) this.#line.textContent = doing;
    clearInterval(this.#clock);
    let seconds = 0;
    this.#clock = setInterval(() => {
      seconds += PATIENCE;
      this.#line.textContent = `${doing} Nothing has come for ${seconds} s. Wait, or cancel and try another model.`;
    }, PATIENCE * 1000);
  }
}
