import type { Element, Shape } from 'bpmn-js/lib/model/Types.js';
import { isExpanded } from 'bpmn-js/lib/util/DiUtil.js';
import { is, isAny } from 'bpmn-js/lib/util/ModelUtil.js';
import type Canvas from 'diagram-js/lib/core/Canvas.js';
import type EventBus from 'diagram-js/lib/core/EventBus.js';
import type Dragging from 'diagram-js/lib/features/dragging/Dragging.js';
import type Keyboard from 'diagram-js/lib/features/keyboard/Keyboard.js';
import type Selection from 'diagram-js/lib/features/selection/Selection.js';
import { getMid } from 'diagram-js/lib/layout/LayoutUtil.js';
import { getBBox } from 'diagram-js/lib/util/Elements.js';
import type { Point, Rect } from 'diagram-js/lib/util/Types.js';
import type { Announcer } from './Announcer.js';
import { ARROWS, BEFORE_BINDINGS, nameOf, shownShapes } from './elements.js';

/** How far an arrow moves the new element, without and with Shift. */
const [STEP, LONG_STEP] = [10, 50];
/** The room around a new element where it first appears. */
const GAP = 50;
/** The view follows an element that comes this many pixels near its edge. */
const EDGE = 120;

/** What `dragging` holds while an element from the palette or the clipboard is being placed. */
interface Creation {
  prefix: string;
  payload: Partial<Point> & { hover?: Element; previousSelection?: Element[] };
  data: { elements: Element[]; context: { canExecute?: false | null | { attach: unknown } } };
}

/** Lets the arrows move a new element and Enter drop it. They stand in for the pointer, so all rules of bpmn-js apply. */
export class Placing {
  static $inject = ['canvas', 'dragging', 'selection', 'announcer', 'eventBus', 'keyboard'];

  /** Where the keys have put the element. The position that bpmn-js keeps is snapped, and a step may not leave that. */
  #at: Point | undefined;

  constructor(
    private readonly canvas: Canvas,
    private readonly dragging: Dragging,
    private readonly selection: Selection,
    private readonly announcer: Announcer,
    eventBus: EventBus,
    keyboard: Keyboard,
  ) {
    // Before the other features of this module too, since an arrow must not change the selection meanwhile.
    keyboard.addListener(BEFORE_BINDINGS + 1, ({ keyEvent }) => this.#handle(keyEvent) || undefined);
    eventBus.on('create.init', () => {
      this.#at = undefined;
      // What is pasted would otherwise wait for a pointer that is elsewhere.
      queueMicrotask(() => !this.#at && !canvas.getContainer().matches(':hover') && this.begin());
    });
    eventBus.on('create.cleanup', () => announcer.say(''));
  }

  /** Brings the element that is being created, if there is one, to a free place. */
  begin(): void {
    const creation = this.#creation();
    if (creation) this.#moveTo(this.#freePlace(creation), creation);
  }

  #creation(): Creation | undefined {
    const context = this.dragging.context() as Creation | null;
    return context?.prefix === 'create' ? context : undefined;
  }

  #handle(event: KeyboardEvent): boolean {
    const [creation, arrow] = [this.#creation(), ARROWS[event.key]];
    if (!creation || !(arrow || event.key === 'Enter')) return false;
    if (arrow) {
      const { x = 0, y = 0 } = this.#at ?? creation.payload;
      const step = event.shiftKey ? LONG_STEP : STEP;
      this.#moveTo({ x: x + arrow.x * step, y: y + arrow.y * step }, creation);
    } else if (creation.data.context.canExecute) {
      this.dragging.end(undefined);
    }
    return true;
  }

  #moveTo(point: Point, creation: Creation): void {
    this.#at = point;
    const { x, y, scale, outer } = this.canvas.viewbox();
    const inSight = (at: number, size: number): number => {
      const edge = Math.min(EDGE, size / 2);
      return Math.max(edge, Math.min(size - edge, at));
    };
    const wanted = { x: (point.x - x) * scale, y: (point.y - y) * scale };
    const shown = { x: inSight(wanted.x, outer.width), y: inSight(wanted.y, outer.height) };
    this.canvas.scroll({ dx: shown.x - wanted.x, dy: shown.y - wanted.y });

    const { left, top } = this.canvas.getContainer().getBoundingClientRect();
    const pointer = new MouseEvent('mousemove', { clientX: left + shown.x, clientY: top + shown.y });
    const under = this.#elementAt(point);
    if (creation.payload.hover !== under) {
      if (creation.payload.hover) this.dragging.out(pointer);
      this.dragging.hover({ element: under, gfx: this.canvas.getGraphics(under.id) });
    }
    this.dragging.move(pointer, true);

    const { canExecute } = creation.data.context;
    const where = under.parent
      ? `${canExecute && canExecute.attach ? 'on the edge of' : 'in'} ${nameOf(under)}`
      : 'here';
    this.announcer.say(
      `${canExecute ? 'Enter puts it' : 'It cannot go'} ${where}. Arrows move it, and Escape cancels.`,
    );
  }

  #elementAt(point: Point): Element {
    // A little beyond a shape counts too, so that an event can be put on its edge.
    const shapes = shownShapes(this.canvas).filter((shape) => overlaps(shape, { ...point, width: 0, height: 0 }, 1));
    const inner = shapes.filter((shape) => !is(shape, 'bpmn:Group')).sort((a, b) => areaOf(a) - areaOf(b))[0];
    return inner ?? (this.canvas.getRootElement() as Element);
  }

  /** Returns the first free place to the right of the selected element, or else of the middle of the view. */
  #freePlace({ payload, data }: Creation): Point {
    const { width, height } = getBBox(data.elements);
    const { x, y, ...view } = this.canvas.viewbox();
    const selected = payload.previousSelection?.at(-1) ?? this.selection.get().at(-1);
    const middle = selected ? getMid(selected) : { x: x + view.width / 3, y: y + view.height / 2 };
    const place = { x: Math.round(middle.x), y: Math.round(middle.y) };
    const shapes = shownShapes(this.canvas);
    const pools = shapes.filter((shape) => is(shape, 'bpmn:Participant'));
    if (data.elements.some((element) => is(element, 'bpmn:Participant'))) {
      if (pools.length === 0) return place;
      const others = getBBox(pools);
      return { x: others.x + width / 2, y: others.y + others.height + GAP + height / 2 };
    }
    const obstacles = shapes.filter((shape) => !isFrame(shape));
    const box = (): Rect => ({ x: place.x - width / 2, y: place.y - height / 2, width, height });
    while (obstacles.some((shape) => overlaps(shape, box(), GAP))) place.x += STEP;
    return place;
  }
}

/** Whether other shapes may lie inside this one. */
function isFrame(shape: Shape): boolean {
  return (
    isAny(shape, ['bpmn:Participant', 'bpmn:Lane', 'bpmn:Group']) || (is(shape, 'bpmn:SubProcess') && isExpanded(shape))
  );
}

function areaOf({ width, height }: Rect): number {
  return width * height;
}

/** Whether two boxes are nearer to each other than `gap`. */
function overlaps(a: Rect, b: Rect, gap: number): boolean {
  return (
    a.x < b.x + b.width + gap && b.x < a.x + a.width + gap && a.y < b.y + b.height + gap && b.y < a.y + a.height + gap
  );
}
