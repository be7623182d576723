import type { Problem } from 'bpmn-wasm';
import type Canvas from 'diagram-js/lib/core/Canvas.js';
import type ElementRegistry from 'diagram-js/lib/core/ElementRegistry.js';
import type EventBus from 'diagram-js/lib/core/EventBus.js';
import type Overlays from 'diagram-js/lib/features/overlays/Overlays.js';
import type { ElementLike } from 'diagram-js/lib/model/Types.js';
import type { CheckedEvent } from './Assist.js';

const TYPE = 'assist-problem';

/** Puts a badge on each element that has problems or hides some. Its tooltip says which. */
export class ProblemOverlays {
  static $inject = ['eventBus', 'overlays', 'elementRegistry', 'canvas'];

  constructor(eventBus: EventBus, overlays: Overlays, registry: ElementRegistry, canvas: Canvas) {
    const outerShape = (shape: ElementLike): ElementLike | undefined => {
      const outer = registry.get(canvas.findRoot(shape)?.businessObject?.id);
      return outer === shape ? undefined : outer;
    };
    eventBus.on('assist.checked', ({ problems }: CheckedEvent) => {
      overlays.remove({ type: TYPE });
      const byCulprit = new Map<string, Problem[]>();
      for (const problem of problems) {
        // The shape of each collapsed sub-process around the element gets the badge too.
        for (let shape = registry.get(problem.elements[0] ?? ''); shape?.parent; shape = outerShape(shape)) {
          byCulprit.set(shape.id, [...(byCulprit.get(shape.id) ?? []), problem]);
        }
      }
      byCulprit.forEach((own, id) => overlays.add(id, TYPE, { position: { bottom: 10, left: -10 }, html: badge(own) }));
    });
  }
}

function badge(problems: Problem[]): HTMLElement {
  const isError = problems.some(({ severity }) => severity === 'error');
  const title = problems.map(({ message, hint }) => (hint ? `${message}; ${hint}` : message)).join('\n');
  const className = `assist-badge assist-${isError ? 'error' : 'warning'}`;
  return Object.assign(document.createElement('div'), {
    className,
    title,
    role: 'img',
    ariaLabel: title,
    textContent: isError ? '×' : '!',
  });
}
