// Brings the canvas to the result of an edit, as one undo step.
//
// Updates, creations and deletions go through bpmn-js's own commands, so that the host's behaviours run. Those of bpmn-js
// run too, and rearrange things, so the structure and the drawing are then set to what the edit made of them.

import type { ModdleElement } from 'bpmn-js/lib/model/Types.js';
import { is, isAny } from 'bpmn-js/lib/util/ModelUtil.js';
import type CommandStack from 'diagram-js/lib/command/CommandStack.js';
import type Canvas from 'diagram-js/lib/core/Canvas.js';
import type ElementRegistry from 'diagram-js/lib/core/ElementRegistry.js';
import type { default as EventBus, Event } from 'diagram-js/lib/core/EventBus.js';
import type { ElementLike } from 'diagram-js/lib/model/Types.js';
import { type Moddle, restructure, type States } from './objects.js';
import type { Plan, Stage } from './plan.js';
import { capture, type Item, leave, type Scene, show } from './scene.js';

/** The context of the command `assist.stage`. */
interface Staging {
  stage: Stage;
  /** What an undo restores. By default that is whatever the command changed. */
  back?: Stage;
  former?: Stage;
  /** The ids of elements to redraw, though their place and size may be the same. */
  touched?: Set<string>;
}

const NO_STATES: States = new Map();

export class Mirror {
  static $inject = ['commandStack', 'eventBus', 'canvas', 'elementRegistry', 'moddle'];

  constructor(
    private readonly commandStack: CommandStack,
    private readonly eventBus: EventBus,
    private readonly canvas: Canvas,
    private readonly registry: ElementRegistry,
    private readonly moddle: Moddle,
  ) {
    const enter = ({ scene }: Stage, touched?: Set<string>): ElementLike[] => [
      ...show(scene, canvas, registry),
      ...registry.filter((element) => Boolean(touched?.has((element.labelTarget ?? element).id))),
    ];
    commandStack.register('assist.stage', {
      execute: (staging: Staging) => {
        staging.former = staging.back ?? { scene: capture(canvas), states: restructure(staging.stage.states) };
        return enter(staging.stage, staging.touched);
      },
      revert: ({ former, touched }: Required<Staging>) => {
        restructure(former.states);
        return enter(former, touched);
      },
    } as never);
    commandStack.register('assist.edit', { preExecute: ({ plan }: { plan: Plan }) => this.#carryOut(plan) } as never);
  }

  /** Carries out a plan. A listener that throws meanwhile is reported, since it would leave the undo stack in mid-step. */
  apply(plan: Plan): void {
    const errors: unknown[] = [];
    const swallow = ({ error }: Event & { error?: unknown }): boolean => {
      errors.push(error);
      return false;
    };
    this.eventBus.on('error', swallow);
    try {
      this.commandStack.execute('assist.edit', { plan, outcome: plan.outcome });
    } finally {
      this.eventBus.off('error', swallow);
    }
    errors.forEach((error) => this.eventBus.fire('assist.error', { error }));
  }

  /** Shows a scene of the same objects, as one undo step. */
  switchTo(scene: Scene): void {
    this.#stage({ stage: { scene, states: NO_STATES } });
  }

  #stage(staging: Staging): void {
    this.commandStack.execute('assist.stage', staging);
  }

  #carryOut(plan: Plan): void {
    const { before, after, updates, added, removed } = plan;
    const touched = new Set(plan.outcome.changes.changed);
    this.#stage({ stage: before, back: before, touched });
    for (const { element, object, properties } of updates) {
      const command = object === element.businessObject ? 'updateProperties' : 'updateModdleProperties';
      this.#run(`element.${command}`, { element, moddleElement: object, properties });
    }
    const [definitions] = after.states.keys();
    const helpers = new Set<ModdleElement>();
    const noteHelpers = (): void =>
      definitions.get('rootElements').forEach((it: ModdleElement) => isHelper(it, plan) && helpers.add(it));
    noteHelpers();

    this.#stage({ stage: { states: after.states, scene: this.#withNewRoots(plan) } });
    added.forEach((element) => this.#create(element, after.scene.items.get(element) as Item));
    this.#stage({ stage: { states: NO_STATES, scene: withRemoved(plan) } });
    if (!after.scene.items.has(this.canvas.getRootElement())) leave(after.scene, this.canvas);
    removed.forEach((element) => this.#remove(element, after));

    noteHelpers();
    const top = after.states.get(definitions) ?? {};
    top.rootElements = [...((top.rootElements as ModdleElement[]) ?? []), ...helpers];
    this.#stage({ stage: after, touched });
    for (const [object, { id }] of after.states) if (typeof id === 'string') this.moddle.ids.claim(id, object);
  }

  #run(command: string, context: object, hints: object = {}): void {
    this.commandStack.execute(command, { ...context, hints: { autoResize: false, ...hints }, assist: true });
  }

  /** bpmn-js makes the root of a new collapsed sub-process itself. */
  #withNewRoots({ after, added }: Plan): Scene {
    const scene = capture(this.canvas);
    const created = new Set(added.map(({ businessObject }) => businessObject));
    for (const [root, item] of after.scene.items) {
      if (
        item.kind === 'root' &&
        !scene.items.has(root) &&
        !created.has(item.businessObject) &&
        !this.registry.get(item.id)
      )
        scene.items.set(root, item);
    }
    return scene;
  }

  #create(element: ElementLike, { kind, links, look }: Item): void {
    const onCanvas = (other?: ElementLike): ElementLike | undefined => other && this.registry.get(other.id);
    const [parent, host, source, target] = [links.parent, links.host, links.source, links.target].map(onCanvas);
    // Its id may still be that of an element which is renamed or removed by the same edit.
    if (!parent || this.registry.get(element.id)) return;
    if (kind === 'shape') {
      const { x, y, width, height } = look;
      this.#run('shape.create', { shape: element, position: { x, y, width, height }, parent, host });
    } else if (source && target) {
      this.#run('connection.create', { connection: element, source, target, parent });
    }
  }

  #remove(element: ElementLike, after: Stage): void {
    // With the last pool gone, bpmn-js would put a process of its own on the canvas.
    const hasPools = (): boolean => Boolean(after.states.get(element.businessObject.$parent)?.participants);
    if (this.registry.get(element.id) !== element || (is(element, 'bpmn:Participant') && !hasPools())) return;
    if (element.waypoints) this.#run('connection.delete', { connection: element });
    else this.#run('shape.delete', { shape: element });
  }
}

/** Whether a top-level element, such as a message, was added by one of the host's behaviours. */
function isHelper(element: ModdleElement, { before, after }: Plan): boolean {
  const isStock = isAny(element, ['bpmn:Process', 'bpmn:Collaboration', 'bpmn:Category']);
  return !isStock && !before.states.has(element) && !after.states.has(element);
}

/** The scene after an edit, with the removed elements still in it, so that deleting those takes nothing else along. */
function withRemoved({ before, after }: Plan): Scene {
  const items = new Map(after.scene.items);
  const ids = new Set([...items.values()].map(({ id }) => id));
  const gone = [...before.scene.items].filter(
    ([it, { id, links }]) => !items.has(it) && !ids.has(id) && !links.labelTarget,
  );
  for (const [element, item] of gone) {
    if (!item.links.parent || items.has(item.links.parent)) items.set(element, { ...item, index: items.size });
  }
  return { items, root: after.scene.root };
}
