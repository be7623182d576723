import type { Connection, Element } from 'bpmn-js/lib/model/Types.js';
import type Canvas from 'diagram-js/lib/core/Canvas.js';
import type Keyboard from 'diagram-js/lib/features/keyboard/Keyboard.js';
import type Selection from 'diagram-js/lib/features/selection/Selection.js';
import { getMid } from 'diagram-js/lib/layout/LayoutUtil.js';
import type { Point } from 'diagram-js/lib/util/Types.js';
import { ARROWS, BEFORE_BINDINGS, shownShapes } from './elements.js';

/** Room for the palette and the context pad beside an element that is scrolled to. */
const PADDING = { left: 130, right: 130, top: 60, bottom: 60 };
/** How much more a step sideways counts than one in the direction of the arrow. */
const SIDEWAYS_COST = 2;

/** Moves the selection: N and P through all elements, and Alt with an arrow to the nearest shape that way. */
export class Walking {
  static $inject = ['canvas', 'selection', 'keyboard'];

  constructor(
    private readonly canvas: Canvas,
    private readonly selection: Selection,
    keyboard: Keyboard,
  ) {
    keyboard.addListener(BEFORE_BINDINGS, ({ keyEvent }) => this.#handle(keyEvent) || undefined);
  }

  #handle(event: KeyboardEvent): boolean {
    if (event.ctrlKey || event.metaKey) return false;
    const last = this.selection.get().at(-1);
    const from: Element | undefined = last?.labelTarget ?? last;
    const [arrow, step] = [ARROWS[event.key], { n: 1, p: -1 }[event.key.toLowerCase()]];
    if (step && !event.altKey) this.#select(this.#inOrder(from, step), event.shiftKey);
    else if (arrow && !from) this.#select(this.#inOrder(from, 1), false);
    else if (arrow && from && event.altKey) this.#select(this.#nearest(from, arrow), event.shiftKey);
    else return false;
    return true;
  }

  /** The order is from left to right, and each shape is followed by the connections that leave it. */
  #inOrder(from: Element | undefined, step: number): Element | undefined {
    const shapes = shownShapes(this.canvas).sort((a, b) => a.x - b.x || a.y - b.y);
    const withOutgoing = (element: Element): Element[] => [
      element,
      ...(element.outgoing as Connection[]).flatMap(withOutgoing),
    ];
    const all = shapes.flatMap(withOutgoing).filter(({ hidden }) => !hidden);
    const at = from ? all.indexOf(from) : -1;
    return all.at(at < 0 ? Math.min(step, 0) : (at + step) % all.length);
  }

  #nearest(from: Element, arrow: Point): Element | undefined {
    const start = getMid(from);
    const candidates = shownShapes(this.canvas).flatMap((shape) => {
      const [x, y] = [getMid(shape).x - start.x, getMid(shape).y - start.y];
      const [ahead, sideways] = [x * arrow.x + y * arrow.y, Math.abs(x * arrow.y + y * arrow.x)];
      // The middle of a pool or a lane is not where the user sees it.
      const isFrame = shape.type === 'bpmn:Participant' || shape.type === 'bpmn:Lane';
      return ahead > 0 && !isFrame ? [{ shape, cost: ahead + SIDEWAYS_COST * sideways }] : [];
    });
    return candidates.sort((a, b) => a.cost - b.cost)[0]?.shape;
  }

  #select(element: Element | undefined, adds: boolean): void {
    if (!element) return;
    const others = adds ? this.selection.get().filter((other) => other !== element) : [];
    this.canvas.scrollToElement(element, PADDING);
    this.selection.select([...others, element]);
  }
}
