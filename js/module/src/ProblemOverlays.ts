import type { Problem } from 'bpmn-wasm';
import type ElementRegistry from 'diagram-js/lib/core/ElementRegistry.js';
import type EventBus from 'diagram-js/lib/core/EventBus.js';
import type Overlays from 'diagram-js/lib/features/overlays/Overlays.js';
import type { CheckedEvent } from './Assist.js';

const TYPE = 'assist-problem';

/** Puts a badge on each element that has problems. Its tooltip says which. */
export class ProblemOverlays {
  static $inject = ['eventBus', 'overlays', 'elementRegistry'];

  constructor(eventBus: EventBus, overlays: Overlays, registry: ElementRegistry) {
    eventBus.on('assist.checked', ({ problems }: CheckedEvent) => {
      overlays.remove({ type: TYPE });
      const byCulprit = new Map<string, Problem[]>();
      for (const problem of problems) {
        const [id = ''] = problem.elements;
        if (registry.get(id)?.parent) byCulprit.set(id, [...(byCulprit.get(id) ?? []), problem]);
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
