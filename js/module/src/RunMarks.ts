import { getMid } from 'diagram-js/lib/layout/LayoutUtil.js';
import type { Paint, Problem, RunState } from 'bpmn-wasm';
import type Canvas from 'diagram-js/lib/core/Canvas.js';
import type ElementRegistry from 'diagram-js/lib/core/ElementRegistry.js';
import type EventBus from 'diagram-js/lib/core/EventBus.js';
import type Overlays from 'diagram-js/lib/features/overlays/Overlays.js';
import type { Element } from 'diagram-js/lib/model/Types.js';
import { getBBox } from 'diagram-js/lib/util/Elements.js';
import type { RunEvent } from './Runs.js';

const TYPE = 'assist-run';
/** The number of widths that a painted flow can have. */
const WIDTHS = 4;

/** Shows a run or an event log on the canvas, with classes on the elements and overlays for tokens and captions. */
export class RunMarks {
  static $inject = ['eventBus', 'canvas', 'elementRegistry', 'overlays'];

  #marks: [string, string][] = [];

  constructor(
    eventBus: EventBus,
    private readonly canvas: Canvas,
    private readonly registry: ElementRegistry,
    private readonly overlays: Overlays,
  ) {
    eventBus.on('assist.run', (event: RunEvent) => {
      overlays.remove({ type: TYPE });
      for (const [id, name] of this.#marks.splice(0)) if (registry.get(id)) canvas.removeMarker(id, name);
      if (event.shows === 'step') this.#showState(event.state);
      if (event.shows === 'problem') this.#showProblem(event.problem, event.played);
      if (event.shows === 'log') event.replayed.conformance.paint.forEach((paint) => this.#paint(paint));
    });
  }

  #showState({ taken, tokens, running, moves }: RunState): void {
    const passed = taken.flatMap(({ element, catcher, produced }) => [element, catcher ?? '', ...produced]);
    this.#mark(passed, 'assist-passed');
    this.#mark(running, 'assist-current');
    this.#mark(
      moves.map(({ element }) => element),
      'assist-next',
    );
    for (const id of new Set(tokens)) {
      const count = tokens.filter((other) => other === id).length;
      this.#overlay(id, 'assist-token', count > 1 ? String(count) : '');
    }
  }

  #showProblem({ run = [], elements }: Problem, played: number): void {
    this.#mark(
      run.slice(0, played).flatMap((step) => step.elements),
      'assist-passed',
    );
    const current = run[played - 1]?.elements ?? [];
    this.#mark(current, 'assist-current');
    if (played >= run.length) this.#mark(elements.slice(0, 1), 'assist-deviating');
    const last = current.map((id) => this.#shown(id)).findLast(Boolean);
    if (last) this.canvas.scrollToElement(last);
  }

  #paint({ id, caption, share }: Paint): void {
    const isFlow = typeof share === 'number';
    this.#mark([id], isFlow ? 'assist-passed' : 'assist-deviating');
    if (isFlow) this.#mark([id], `assist-width-${Math.ceil(share * WIDTHS)}`);
    this.#overlay(id, isFlow ? 'assist-caption' : 'assist-caption assist-of-deviations', caption);
  }

  #mark(ids: string[], name: string): void {
    for (const id of new Set(ids.filter((id) => this.#shown(id)))) {
      this.canvas.addMarker(id, name);
      this.#marks.push([id, name]);
    }
  }

  /** Puts text on the middle of a connection, or on the upper edge of a shape. */
  #overlay(id: string, className: string, textContent: string): void {
    const element = this.#shown(id);
    if (!element) return;
    const [box, middle] = [getBBox(element), getMid(element)];
    const position = { left: middle.x - box.x, top: 'waypoints' in element ? middle.y - box.y : 0 };
    const html = Object.assign(document.createElement('div'), { className, textContent });
    this.overlays.add(element, TYPE, { position, html, scale: true });
  }

  /** A process is the root of the canvas, and has nothing to mark. */
  #shown(id: string): Element | undefined {
    const element = this.registry.get(id) as Element | undefined;
    return element?.parent ? element : undefined;
  }
}
