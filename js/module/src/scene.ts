// A scene is all that is on a canvas. Showing one keeps the live elements that it has, so selection, overlays and the
// commands further down the undo stack all stay valid.

import SubprocessCompatibility from 'bpmn-js/lib/features/drilldown/SubprocessCompatibility.js';
import BpmnImporter from 'bpmn-js/lib/import/BpmnImporter.js';
import { importBpmnDiagram } from 'bpmn-js/lib/import/Importer.js';
import type { ModdleElement } from 'bpmn-js/lib/model/Types.js';
import type Canvas from 'diagram-js/lib/core/Canvas.js';
import type ElementRegistry from 'diagram-js/lib/core/ElementRegistry.js';
import type { Connection, ElementLike, Parent, Root, Shape } from 'diagram-js/lib/model/Types.js';
import type { Injector } from 'didi';
import type { Moddle } from './objects.js';
import { standalone } from './standalone.js';

const LOOK = ['type', 'x', 'y', 'width', 'height', 'waypoints', 'collapsed', 'hidden', 'isFrame'];
const LINKS = ['parent', 'host', 'labelTarget', 'source', 'target'] as const;

type Kind = 'root' | 'shape' | 'connection';

export interface Item {
  id: string;
  kind: Kind;
  businessObject: ModdleElement;
  di: ModdleElement;
  look: Record<string, unknown>;
  links: Partial<Record<(typeof LINKS)[number], ElementLike>>;
  /** Its place among its parent's children. */
  index: number;
}

export interface Scene {
  /** Each after its parent. */
  items: Map<ElementLike, Item>;
  /** What to show if the present root is not among the items. */
  root: ElementLike;
}

const kindOf = (element: ElementLike): Kind => (element.waypoints ? 'connection' : element.parent ? 'shape' : 'root');

/** diagram-js moves waypoints in place, so a scene shares none with an element. */
const lookOf = (from: Record<string, unknown>): Record<string, unknown> =>
  Object.fromEntries(LOOK.map((key) => [key, key === 'waypoints' ? structuredClone(from[key]) : from[key]]));

function sceneOf(roots: ElementLike[], root: ElementLike): Scene {
  const items = new Map<ElementLike, Item>();
  const queue = roots.map((element) => ({ element, index: 0 }));
  for (const { element, index } of queue) {
    const { id, businessObject, di } = element;
    const links = Object.fromEntries(LINKS.map((key) => [key, element[key] ?? undefined]));
    items.set(element, { id, kind: kindOf(element), businessObject, di, look: lookOf(element), links, index });
    element.children?.forEach((child: ElementLike, index: number) => queue.push({ element: child, index }));
  }
  return { items, root };
}

export function capture(canvas: Canvas): Scene {
  return sceneOf(canvas.getRootElements(), canvas.getRootElement());
}

/** Reads XML as an import does, which gives each collapsed sub-process a plane to drill into. */
export async function parsed(xml: string, injector: Injector): Promise<ModdleElement> {
  const { rootElement: definitions } = await injector.get<Moddle>('moddle').fromXML(xml, 'bpmn:Definitions');
  if (injector.get('subprocessCompatibility', false))
    standalone(injector, SubprocessCompatibility).fire('import.render.start', { definitions });
  return definitions;
}

/** What bpmn-js would show for a diagram. Its own importer works that out, on a canvas that draws nothing. */
export async function imported(definitions: ModdleElement, diagram: ModdleElement, injector: Injector): Promise<Scene> {
  const all = new Map<string, ElementLike>();
  const add = (element: ElementLike, parent?: ElementLike, index?: number): ElementLike => {
    if (all.has(element.id)) throw new Error(`element <${element.id}> already exists`);
    all.set(element.id, element);
    parent?.children.splice(index ?? parent.children.length, 0, element);
    return Object.assign(element, parent && { parent });
  };
  const findRoot = (from?: ElementLike | string): ElementLike | undefined =>
    typeof from === 'string' ? findRoot(all.get(from)) : from?.parent ? findRoot(from.parent) : from;
  let root: ElementLike | undefined;
  const canvas = {
    addRootElement: add,
    addShape: add,
    addConnection: add,
    findRoot,
    setRootElement: (element: ElementLike) => (root = element),
  };
  const eventBus = { fire: () => undefined };
  const parts = [eventBus, canvas, injector.get('elementFactory'), all, injector.get('textRenderer')];
  const services: Record<string, unknown> = { canvas, eventBus, bpmnImporter: Reflect.construct(BpmnImporter, parts) };
  await importBpmnDiagram({ get: (name: string) => services[name] }, definitions, diagram);
  if (!root) throw new Error('no diagram to display');
  const roots = [...all.values()].filter((element) => !element.parent);
  const scene = sceneOf(roots, root);
  all.forEach(unlink);
  return scene;
}

/**
 * Returns an imported scene with the live element in place of each that stands for the same, and the object from
 * `liveOf` in place of each business object and DI object. `renamed` has the new id under each old one.
 */
export function bound(
  scene: Scene,
  live: Scene,
  liveOf: (object: ModdleElement) => ModdleElement,
  renamed = new Map<string, string>(),
): Scene {
  const keyOf = ({ kind, links }: Item, id: string): string => `${links.labelTarget ? 'label' : kind} ${id}`;
  const byKey = new Map<string, ElementLike>();
  for (const [element, item] of live.items) {
    const { id } = item.businessObject ?? {};
    byKey.set(keyOf(item, renamed.get(id) ?? id), element);
  }
  const twins = new Map<ElementLike | undefined, ElementLike>();
  for (const [spare, item] of scene.items) {
    const key = keyOf(item, item.businessObject.id);
    twins.set(spare, byKey.get(key) ?? spare);
    byKey.delete(key);
  }
  const items = new Map<ElementLike, Item>();
  for (const [spare, item] of scene.items) {
    const objects = { businessObject: liveOf(item.businessObject), di: liveOf(item.di) };
    const links = Object.fromEntries(LINKS.map((key) => [key, twins.get(item.links[key])]));
    items.set(twins.get(spare) ?? spare, { ...item, ...objects, links });
    Object.assign(spare, objects);
  }
  return { items, root: twins.get(scene.root) ?? scene.root };
}

function unlink(element: ElementLike): void {
  LINKS.filter((key) => element[key]).forEach((key) => (element[key] = undefined));
}

/** Makes the canvas show a scene. Returns the elements that have to be redrawn. */
export function show(scene: Scene, canvas: Canvas, registry: ElementRegistry): ElementLike[] {
  const [viewbox, { root: oldRoot, items: present }] = [canvas.viewbox(), capture(canvas)];
  for (const [element, { kind }] of [...present].filter(([element]) => !scene.items.has(element)).reverse()) {
    // What stays inside it gets its new parent below.
    [...(element.children ?? [])].forEach((child: ElementLike) => (child.parent = undefined));
    if (kind === 'root') canvas.removeRootElement(element as Root);
    else if (kind === 'shape') canvas.removeShape(element as Shape);
    else canvas.removeConnection(element as Connection);
    unlink(element);
  }
  // In two rounds, since one element may take the id that another gives up.
  const renamed = [...scene.items].filter(([element, { id }]) => present.has(element) && element.id !== id);
  renamed.forEach(([element, { id }]) => registry.updateId(element, ` ${id}`));
  renamed.forEach(([element, { id }]) => registry.updateId(element, id));

  const dirty = renamed.map(([element]) => element);
  for (const [element, { id, kind, businessObject, di, look, links }] of scene.items) {
    const differs = LOOK.some((key) => JSON.stringify(element[key]) !== JSON.stringify(look[key]));
    const relinked = LINKS.filter((key) => (element[key] ?? undefined) !== links[key]);
    if (differs || relinked.length > 0 || element.businessObject !== businessObject) dirty.push(element);
    // diagram-js tells kinds apart by which keys there are.
    Object.entries({ id, businessObject, di, ...lookOf(look) }).forEach(([key, value]) =>
      value === undefined ? delete element[key] : (element[key] = value),
    );
    relinked.filter((key) => key !== 'parent' || present.has(element)).forEach((key) => (element[key] = links[key]));
    if (present.has(element)) continue;
    if (kind === 'root') canvas.addRootElement(element as Root);
    else if (kind === 'shape') canvas.addShape(element as Shape, links.parent as Parent);
    else canvas.addConnection(element as Connection, links.parent as Parent);
  }

  // The order of children is that in which they are drawn and saved.
  const place = (child: ElementLike): number => scene.items.get(child)?.index ?? 0;
  for (const { children = [] } of scene.items.keys()) {
    if (children.some((child: ElementLike, at: number) => place(child) !== at)) {
      dirty.push(children.sort((a: ElementLike, b: ElementLike) => place(a) - place(b))[0]);
    }
  }
  if (!scene.items.has(oldRoot)) leave(scene, canvas, viewbox);
  return dirty;
}

/** Goes from a root that a scene lacks to the scene's own, and keeps the viewport. */
export function leave(scene: Scene, canvas: Canvas, viewbox = canvas.viewbox()): void {
  canvas.setRootElement(scene.root as Root);
  canvas.viewbox(viewbox);
}
