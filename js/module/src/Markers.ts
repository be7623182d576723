import type { Marker } from 'bpmn-wasm';
import type ElementRegistry from 'diagram-js/lib/core/ElementRegistry.js';
import type EventBus from 'diagram-js/lib/core/EventBus.js';
import type { ElementLike } from 'diagram-js/lib/model/Types.js';
import type { CheckedEvent } from './Assist.js';

const CLASS = 'assist-marker';
const INK = '#22242a';

/** Draws the markers of extensions, such as the agentic notation, on top of what bpmn-js draws. */
export class Markers {
  static $inject = ['eventBus', 'elementRegistry'];

  #markers: Marker[] = [];

  constructor(eventBus: EventBus, registry: ElementRegistry) {
    const draw = (element: ElementLike | undefined): void => {
      const visual = element?.parent && registry.getGraphics(element)?.querySelector('.djs-visual');
      visual?.querySelectorAll(`.${CLASS}`).forEach((old: Element) => old.remove());
      visual?.append(...this.#markers.filter(({ id }) => id === element?.id).map(figure));
    };
    // After bpmn-js has redrawn it.
    eventBus.on(['shape.changed', 'connection.changed'], 500, ({ element }: { element: ElementLike }) => draw(element));
    eventBus.on('assist.checked', ({ markers }: CheckedEvent) => {
      const ids = new Set([...this.#markers, ...markers].map(({ id }) => id));
      this.#markers = markers;
      ids.forEach((id) => draw(registry.get(id)));
    });
  }
}

function svg(tag: string, attributes: Record<string, string | number>, ...children: (Node | string)[]): SVGElement {
  const element = document.createElementNS('http://www.w3.org/2000/svg', tag);
  Object.entries(attributes).forEach(([name, value]) => element.setAttribute(name, String(value)));
  element.append(...children);
  return element;
}

function figure({ x, y, paths, text, textX, textY }: Marker): SVGElement {
  const lines = paths.map((d) =>
    svg('path', { d, fill: 'none', stroke: INK, 'stroke-width': 1.2, 'stroke-linejoin': 'round' }),
  );
  const font = {
    fill: INK,
    'font-size': 10,
    'font-family': 'Arial, sans-serif',
    'text-anchor': 'middle',
    'dominant-baseline': 'central',
  };
  return svg(
    'g',
    { class: CLASS, transform: `translate(${x} ${y})` },
    ...lines,
    svg('text', { x: textX, y: textY, ...font }, text),
  );
}
