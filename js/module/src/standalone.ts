import EventBus from 'diagram-js/lib/core/EventBus.js';
import type { Injector } from 'didi';

/**
 * Makes another instance of a part of bpmn-js, which listens to an event bus of its own, and returns that bus. Firing an
 * event there gets that part's work done, and sets off no other listener.
 */
export function standalone(injector: Injector, part: new (...services: never[]) => unknown): EventBus {
  const eventBus = new EventBus();
  injector.createChild([{ eventBus: ['value', eventBus], part: ['type', part] }]).get('part');
  return eventBus;
}
