// What the keyboard's features need to know of the elements on the canvas.

import type { Element, Shape } from 'bpmn-js/lib/model/Types.js';
import { getLabel } from 'bpmn-js/lib/util/LabelUtil.js';
import type Canvas from 'diagram-js/lib/core/Canvas.js';
import { getMid } from 'diagram-js/lib/layout/LayoutUtil.js';
import { selfAndAllChildren } from 'diagram-js/lib/util/Elements.js';
import { isConnection, isLabel } from 'diagram-js/lib/util/ModelUtil.js';
import type { Point } from 'diagram-js/lib/util/Types.js';

/** Runs before the key bindings of bpmn-js, of which the first has 1500. */
export const BEFORE_BINDINGS = 2000;

export const ARROWS: Record<string, Point> = {
  ArrowLeft: { x: -1, y: 0 },
  ArrowRight: { x: 1, y: 0 },
  ArrowUp: { x: 0, y: -1 },
  ArrowDown: { x: 0, y: 1 },
};

/** Returns the shapes and connections of the shown diagram, without labels. Each comes before those inside it. */
export function shownElements(canvas: Canvas): Element[] {
  const all = selfAndAllChildren([canvas.getRootElement() as Element], false) as Element[];
  return all.filter((element) => element.parent && !element.hidden && !isLabel(element));
}

export function shownShapes(canvas: Canvas): Shape[] {
  return shownElements(canvas).filter((element): element is Shape => !isConnection(element));
}

export function distance(one: Element, other: Element): number {
  const [from, to] = [getMid(one), getMid(other)];
  return Math.hypot(to.x - from.x, to.y - from.y);
}

/** Returns words such as "user task" for `bpmn:UserTask`. */
export function typeOf(element: Element): string {
  if (element.type === 'bpmn:Participant') return 'pool';
  const words = element.businessObject.$type.replace(/^\w+:/, '').replace(/(?<=.)[A-Z]/g, ' $&');
  return words.toLowerCase();
}

export function nameOf(element: Element): string {
  return getLabel(element)?.trim() || `unnamed ${typeOf(element)}`;
}

export function describe(element: Element): string {
  const label = getLabel(element)?.trim();
  const own = label ? `${label}, ${typeOf(element)}` : nameOf(element);
  return isConnection(element) ? `${own} from ${nameOf(element.source)} to ${nameOf(element.target)}` : own;
}
