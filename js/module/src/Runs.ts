import type { Diagram, Problem, Replayed, ReplayOptions, RunState } from 'bpmn-wasm';
import type EventBus from 'diagram-js/lib/core/EventBus.js';
import type { Assist } from './Assist.js';

/** The payload of the event `assist.run`, which says what the canvas shows of the process's behaviour. */
export type RunEvent =
  | { shows: 'nothing' }
  | { shows: 'step'; state: RunState }
  /** `played` is how many steps of the problem's run have happened. */
  | { shows: 'problem'; problem: Problem; played: number }
  | { shows: 'log'; name: string; replayed: Replayed }
  | { shows: 'failure'; name: string; error: Error };

/** How long each step of a problem's run stays on the canvas. */
const STEP_MS = 900;

/** The modeler's service `assistRuns`. It changes nothing in the diagram, and any edit ends what it shows. */
export class Runs {
  static $inject = ['assist', 'eventBus'];

  #moves: number[] = [];
  #timer: ReturnType<typeof setTimeout> | undefined;
  /** Counts what was shown, so that a slow answer does not replace a later one. */
  #shown = 0;
  #queue: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly assist: Assist,
    private readonly eventBus: EventBus,
  ) {
    eventBus.on(['commandStack.changed', 'diagram.clear', 'diagram.destroy'], 2000, () => this.stop());
  }

  /** Starts a run that is taken by hand. */
  step(): Promise<RunState> {
    return this.#stepTo(() => []);
  }

  /** Takes the move at this place, from 0, in the state's `moves`. */
  take(move: number): Promise<RunState> {
    return this.#stepTo((moves) => [...moves, move + 1]);
  }

  /** Takes back the last move. */
  takeBack(): Promise<RunState> {
    return this.#stepTo((moves) => moves.slice(0, -1));
  }

  /** Plays the `run` that leads to a problem, one step after the other. */
  play(problem: Problem): void {
    const show = (played: number): void => {
      this.#show({ shows: 'problem', problem, played });
      if (played < (problem.run?.length ?? 0)) this.#timer = setTimeout(() => show(played + 1), STEP_MS);
    };
    show(1);
  }

  /** Paints an event log in XES or CSV. If it cannot be read, the panel says why, and the result is `undefined`. */
  async replay(log: Blob & { name?: string }, options?: ReplayOptions): Promise<Replayed | undefined> {
    const [name, shown] = [log.name ?? 'The log', this.#shown];
    try {
      const bytes = await log.arrayBuffer();
      const replayed = await this.#ask((diagram) => diagram.replay(bytes, options));
      if (shown === this.#shown) this.#show({ shows: 'log', name, replayed });
      return replayed;
    } catch (error) {
      this.#show({ shows: 'failure', name, error: error as Error });
      return undefined;
    }
  }

  /** Takes the run or the log off the canvas. */
  stop(): void {
    this.#moves = [];
    this.#show({ shows: 'nothing' });
  }

  #stepTo(change: (moves: number[]) => number[]): Promise<RunState> {
    const done = this.#queue.then(async () => {
      const [moves, shown] = [change(this.#moves), this.#shown];
      const state = await this.#ask((diagram) => diagram.step(moves));
      if (shown === this.#shown) {
        this.#moves = moves;
        this.#show({ shows: 'step', state });
      }
      return state;
    });
    this.#queue = done.catch(() => undefined);
    return done;
  }

  async #ask<Answer>(question: (diagram: Diagram) => Answer): Promise<Answer> {
    const diagram = await this.assist.diagram();
    try {
      return question(diagram);
    } finally {
      diagram.free();
    }
  }

  #show(event: RunEvent): void {
    clearTimeout(this.#timer);
    this.#shown += 1;
    this.eventBus.fire('assist.run', event);
  }
}
