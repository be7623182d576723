import type Modeler from 'bpmn-js/lib/Modeler.js';
import type { Assist } from 'bpmn-js-assist';
import type Canvas from 'diagram-js/lib/core/Canvas.js';
import type ElementRegistry from 'diagram-js/lib/core/ElementRegistry.js';

/** The room that is kept free around the drawing, in pixels. */
const MARGIN = 24;

/** Decides which part of the drawing the canvas shows. */
export class View {
  readonly #canvas: Canvas;
  readonly #registry: ElementRegistry;
  readonly #assist: Assist;

  constructor(modeler: Modeler) {
    this.#canvas = modeler.get<Canvas>('canvas');
    this.#registry = modeler.get<ElementRegistry>('elementRegistry');
    this.#assist = modeler.get<Assist>('assist');
  }

  /** Shows the whole drawing, beside the palette. */
  fit(): void {
    this.#canvas.resized();
    const { inner, outer } = this.#canvas.viewbox();
    const free = this.#freeArea();
    if (inner.width === 0 || free.width <= 0 || free.height <= 0) return;
    const scale = Math.min(1, free.width / inner.width, free.height / inner.height);
    const [width, height] = [outer.width / scale, outer.height / scale];
    const left = free.left - this.#canvas.getContainer().getBoundingClientRect().left;
    this.#canvas.viewbox({ x: inner.x - left / scale, y: inner.y - (height - inner.height) / 2, width, height });
  }

  /** Goes to the first of these elements that can be shown, unless one of them is in sight. */
  async follow(ids: string[]): Promise<void> {
    if (ids.some((id) => this.#isInSight(id))) return;
    for (const id of ids) if (await this.#assist.reveal(id)) return;
  }

  #isInSight(id: string): boolean {
    const element = this.#registry.get(id);
    if (!element?.parent || this.#canvas.findRoot(element) !== this.#canvas.getRootElement()) return false;
    const [box, free] = [this.#registry.getGraphics(element).getBoundingClientRect(), this.#freeArea()];
    const [x, y] = [box.left + box.width / 2, box.top + box.height / 2];
    return x >= free.left && x <= free.right && y >= free.top && y <= free.bottom;
  }

  /** The part of the window in which the drawing is neither cut off nor under the palette. */
  #freeArea(): DOMRect {
    const container = this.#canvas.getContainer();
    const { left, top, right, height } = container.getBoundingClientRect();
    const start = (container.querySelector('.djs-palette')?.getBoundingClientRect().right ?? left) + MARGIN;
    return new DOMRect(start, top + MARGIN, right - MARGIN - start, height - 2 * MARGIN);
  }
}
