import type { RunState } from 'bpmn-wasm';
import type Canvas from 'diagram-js/lib/core/Canvas.js';
import type EventBus from 'diagram-js/lib/core/EventBus.js';
import type { RunEvent, Runs } from './Runs.js';

const LOG_FILE = /\.(xes|csv|tsv)(\.gz)?$/i;
const STATUS = {
  running: 'Pick the next move.',
  finished: 'The run has ended.',
  stuck: 'The run is stuck: no token can move.',
};

/** The box over the canvas with the possible moves, the words of a run or a log's report. It also takes dropped logs. */
export class RunPanel {
  static $inject = ['eventBus', 'canvas', 'assistRuns'];

  readonly #panel = Object.assign(make('section', '', 'assist-run'), { ariaLabel: 'Run', tabIndex: -1 });
  readonly #words = Object.assign(make('p', ''), { role: 'status', tabIndex: 0 });
  readonly #buttons = make('div', '');

  constructor(
    private readonly eventBus: EventBus,
    private readonly canvas: Canvas,
    private readonly runs: Runs,
  ) {
    this.#panel.append(this.#words, this.#buttons);
    this.#panel.onkeydown = ({ key }) => void (key === 'Escape' && runs.stop());
    eventBus.on('assist.run', (event: RunEvent) => this.#show(event));
    const container = canvas.getContainer();
    container.addEventListener(
      'dragover',
      (event) => event.dataTransfer?.types.includes('Files') && event.preventDefault(),
    );
    container.addEventListener('drop', (event) => {
      const log = [...(event.dataTransfer?.files ?? [])].find(({ name }) => LOG_FILE.test(name));
      if (!log) return;
      event.preventDefault();
      event.stopPropagation();
      void runs.replay(log);
    });
  }

  #show(event: RunEvent): void {
    const takesFocus = !this.#panel.isConnected || this.#panel.contains(document.activeElement);
    if (event.shows === 'nothing') {
      if (this.#panel.contains(document.activeElement)) this.canvas.focus();
      return this.#panel.remove();
    }
    if (!this.#panel.isConnected) this.canvas.getContainer().append(this.#panel);
    const [words, buttons] = this.#contents(event);
    this.#words.textContent = words;
    this.#buttons.replaceChildren(
      ...buttons,
      this.#button('Close', () => this.runs.stop()),
    );
    if (takesFocus) this.#buttons.querySelector('button')?.focus();
  }

  #contents(event: Exclude<RunEvent, { shows: 'nothing' }>): [string, HTMLElement[]] {
    switch (event.shows) {
      case 'step':
        return [STATUS[event.state.status], this.#moves(event.state)];
      case 'problem': {
        const { problem, played } = event;
        const steps = (problem.run ?? []).map(({ text }) => text);
        const words = [steps.slice(0, played).join(' → '), ...(played >= steps.length ? [problem.message] : [])];
        return [words.join('\n'), [this.#button('Play again', () => this.runs.play(problem))]];
      }
      case 'log':
        return [`${event.name}: ${event.replayed.text.trimEnd()}`, []];
      case 'failure':
        return [`${event.name} was not painted: ${event.error.message}`, []];
    }
  }

  #moves({ moves, taken }: RunState): HTMLElement[] {
    const buttons = moves.map(({ text }, move) => this.#button(text, () => this.runs.take(move), 'assist-move'));
    return taken.length > 0 ? [...buttons, this.#button('Take back', () => this.runs.takeBack())] : buttons;
  }

  #button(text: string, action: () => unknown, className = ''): HTMLElement {
    const onclick = (): void =>
      void (async () => action())().catch((error) => this.eventBus.fire('assist.error', { error }));
    return Object.assign(make('button', text, className), { type: 'button', onclick });
  }
}

function make(tag: string, textContent: string, className = ''): HTMLElement {
  return Object.assign(document.createElement(tag), { textContent, className });
}
