import type { Element } from 'bpmn-js/lib/model/Types.js';
import type Canvas from 'diagram-js/lib/core/Canvas.js';
import type EventBus from 'diagram-js/lib/core/EventBus.js';
import { element } from '../dom.js';
import { describe } from './elements.js';

/** A line at the foot of the canvas that says what is selected, and what the keys do. Screen readers read it out. */
export class Announcer {
  static $inject = ['canvas', 'eventBus'];

  readonly #line = Object.assign(element('p', '', 'announcer'), { role: 'status' });

  constructor(canvas: Canvas, eventBus: EventBus) {
    canvas.getContainer().append(this.#line);
    const drawing = canvas.getContainer().querySelector(':scope > svg');
    // This role makes a screen reader pass on letters and arrows.
    drawing?.setAttribute('role', 'application');
    drawing?.setAttribute('aria-label', 'Canvas. N and P select an element, and Enter goes to its actions.');

    eventBus.on('selection.changed', ({ newSelection }: { newSelection: Element[] }) => {
      const [first, second] = newSelection;
      this.say(second ? `${newSelection.length} elements` : first ? describe(first) : '');
    });
  }

  say(text: string): void {
    if (this.#line.textContent !== text) this.#line.textContent = text;
  }
}
