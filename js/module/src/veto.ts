// Asks the host's rules about an edit, as bpmn-js would if the user made it by hand.

import BpmnRules from 'bpmn-js/lib/features/rules/BpmnRules.js';
import { BpmnError } from 'bpmn-wasm';
import type EventBus from 'diagram-js/lib/core/EventBus.js';
import type Rules from 'diagram-js/lib/features/rules/Rules.js';
import type { ElementLike } from 'diagram-js/lib/model/Types.js';
import type { Rect } from 'diagram-js/lib/util/Types.js';
import type { Injector } from 'didi';
import type { Plan } from './plan.js';
import type { Item } from './scene.js';
import { standalone } from './standalone.js';

interface Question {
  action: string;
  context: object;
  about?: ElementLike;
}

/** bpmn-js has its own rules at the default priority, 1000. */
const ABOVE_BPMN_RULES = 1000.5;

/** Throws if a rule of the host forbids any part of an edit, or fails. */
export function ensureAllowed(plan: Plan, injector: Injector): void {
  const [rules, eventBus] = [injector.get<Rules>('rules'), injector.get<EventBus>('eventBus')];
  const stock = standalone(injector, BpmnRules);
  for (const { action, context, about } of questions(plan)) {
    const event = `commandStack.${action}.canExecute`;
    const what = `\`${action}\`${about ? ` for \`${about.id}\`` : ''}`;
    let isLeftToStock = false;
    const note = (): void => void (isLeftToStock = true);
    eventBus.on(event, ABOVE_BPMN_RULES, note);
    let isForbidden: boolean;
    try {
      const answer: unknown = rules.allowed(action, { ...context, assist: true });
      const isRefusal = !answer || (Array.isArray(answer) && !answer.includes(about));
      // What bpmn-js itself would not let a hand do, such as to resize a task, is for our own checks to judge.
      const stockAnswer = (): unknown => stock.fire(event, { command: action, context });
      isForbidden = isRefusal && !(isLeftToStock && [false, null].includes(stockAnswer() as never));
    } catch (cause) {
      throw new BpmnError('refused', `the modeler's rule ${what} failed: ${cause}`, [], undefined, { cause });
    } finally {
      eventBus.off(event, note);
    }
    if (isForbidden) throw new BpmnError('refused', `the modeler's rules forbid ${what}`);
  }
}

function* questions({ outcome, before, after, added, removed, updates }: Plan): Generator<Question> {
  yield { action: 'assist.edit', context: { outcome } };
  for (const about of removed) {
    const kind = about.waypoints ? 'connection' : 'shape';
    yield { action: 'elements.delete', context: { elements: removed }, about };
    yield { action: `${kind}.delete`, context: { [kind]: about }, about };
  }
  for (const about of added) yield creation(about, after.scene.items.get(about) as Item);
  for (const { element, object, properties } of updates) {
    const isOwn = object === element.businessObject;
    const action = isOwn ? 'element.updateProperties' : 'element.updateModdleProperties';
    yield { action, context: { element, moddleElement: object, properties }, about: element };
    if (isOwn && ('name' in properties || 'text' in properties))
      yield {
        action: 'element.updateLabel',
        context: { element, newLabel: properties.name ?? properties.text },
        about: element,
      };
  }
  for (const [about, old] of before.scene.items) {
    const now = after.scene.items.get(about);
    if (now && old.kind !== 'root' && !old.links.labelTarget) yield* changes(about, old, now);
  }
}

function creation(about: ElementLike, { kind, links, look }: Item): Question {
  const { source, target, host, parent } = links;
  if (kind === 'connection') return { action: 'connection.create', context: { source, target }, about };
  const context = { shape: about, target: host ?? parent, position: middle(look) };
  return { action: host ? 'shape.attach' : 'shape.create', context, about };
}

function* changes(about: ElementLike, old: Item, now: Item): Generator<Question> {
  const { source, target, parent } = now.links;
  const [from, to] = [old.look as Rect, now.look as Rect];
  if (old.businessObject !== now.businessObject) yield { action: 'shape.replace', context: { element: about }, about };
  if (old.id !== now.id)
    yield { action: 'element.updateProperties', context: { element: about, properties: { id: now.id } }, about };
  if (old.kind === 'connection') {
    if (old.links.source !== source || old.links.target !== target)
      yield { action: 'connection.reconnect', context: { connection: about, source, target }, about };
  } else if (from.width !== to.width || from.height !== to.height) {
    const newBounds = { x: to.x, y: to.y, width: to.width, height: to.height };
    yield { action: 'shape.resize', context: { shape: about, newBounds }, about };
  } else if (from.x !== to.x || from.y !== to.y || old.links.parent !== parent) {
    const delta = { x: to.x - from.x, y: to.y - from.y };
    yield { action: 'elements.move', context: { shapes: [about], delta, position: middle(to), target: parent }, about };
  }
}

function middle(look: object): { x: number; y: number } {
  const { x, y, width, height } = look as Rect;
  return { x: x + width / 2, y: y + height / 2 };
}
