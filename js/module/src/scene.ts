// A scene is all that is on a canvas. Showing one keeps each live element that it has an id for, so selection, overlays
// and the commands further down the undo stack all stay valid.

import BpmnImporter from 'bpmn-js/lib/import/BpmnImporter.js';
import { importBpmnDiagram } from 'bpmn-js/lib/import/Importer.js';
import type { ModdleElement } from 'bpmn-js/lib/model/Types.js';
import type Canvas from 'diagram-js/lib/core/Canvas.js';
import type ElementRegistry from 'diagram-js/lib/core/ElementRegistry.js';
import type { Connection, ElementLike, Parent, Root, Shape } from 'diagram-js/lib/model/Types.js';
import type { Injector } from 'didi';

const VALUES = [
  'businessObject',
  'di',
  'type',
  'x',
  'y',
  'width',
  'height',
  'waypoints',
  'collapsed',
  'hidden',
  'isFrame',
];
const LOOK = VALUES.slice(2);
const LINKS = ['parent', 'host', 'labelTarget', 'source', 'target'];

type Kind = 'root' | 'shape' | 'connection';

interface Item {
  /** Put on the canvas if that has none with its id. */
  element: ElementLike;
  kind: Kind;
  values: Record<string, unknown>;
  links: Record<string, string | undefined>;
  /** Its place among its parent's children. */
  index: number;
}

export interface Scene {
  /** Each after its parent. */
  items: Map<string, Item>;
  root: string;
}

const kindOf = (element: ElementLike): Kind => (element.waypoints ? 'connection' : element.parent ? 'shape' : 'root');

function sceneOf(roots: ElementLike[], root: string): Scene {
  const items = new Map<string, Item>();
  const queue = roots.map((element) => ({ element, index: 0 }));
  for (const { element, index } of queue) {
    const values = Object.fromEntries(VALUES.map((key) => [key, element[key]]));
    const links = Object.fromEntries(LINKS.map((key) => [key, element[key]?.id]));
    items.set(element.id, { element, kind: kindOf(element), values, links, index });
    element.children?.forEach((child: ElementLike, index: number) => queue.push({ element: child, index }));
  }
  return { items, root };
}

export function capture(canvas: Canvas): Scene {
  return sceneOf(canvas.getRootElements(), canvas.getRootElement().id);
}

/** What bpmn-js would show for these definitions. Its own importer works that out, on a canvas that draws nothing. */
export async function imported(definitions: ModdleElement, diagram: ModdleElement, injector: Injector): Promise<Scene> {
  const all = new Map<string, ElementLike>();
  const add = (element: ElementLike, parent?: ElementLike, index?: number): ElementLike => {
    all.set(element.id, element);
    parent?.children.splice(index ?? parent.children.length, 0, element);
    return Object.assign(element, parent && { parent });
  };
  const findRoot = (from?: ElementLike | string): ElementLike | undefined =>
    typeof from === 'string' ? findRoot(all.get(from)) : from?.parent ? findRoot(from.parent) : from;
  let root = '';
  const canvas = {
    addRootElement: add,
    addShape: add,
    addConnection: add,
    findRoot,
    setRootElement: ({ id }: ElementLike) => (root = id),
  };
  const eventBus = { fire: () => undefined };
  const parts = [eventBus, canvas, injector.get('elementFactory'), all, injector.get('textRenderer')];
  const services: Record<string, unknown> = { canvas, eventBus, bpmnImporter: Reflect.construct(BpmnImporter, parts) };
  // As on any import, a collapsed sub-process gets a plane to drill into.
  injector
    .get<{ _handleImport(definitions: ModdleElement): void }>('subprocessCompatibility', false)
    ?._handleImport(definitions);
  await importBpmnDiagram({ get: (name: string) => services[name] }, definitions, diagram);
  const scene = sceneOf(
    [...all.values()].filter((element) => !element.parent),
    root,
  );
  all.forEach(unlink);
  return scene;
}

function unlink(element: ElementLike): void {
  LINKS.filter((key) => element[key]).forEach((key) => (element[key] = undefined));
}

/** Makes the canvas show a scene. Returns what has to be redrawn: what looks different, and what is `touched`. */
export function show(scene: Scene, touched: Set<string>, canvas: Canvas, registry: ElementRegistry): ElementLike[] {
  const [viewbox, oldRoot] = [canvas.viewbox(), canvas.getRootElement()];
  const gone = [...capture(canvas).items.values()].filter(
    ({ element, kind }) => scene.items.get(element.id)?.kind !== kind,
  );
  for (const { element, kind } of gone.reverse()) {
    if (kind === 'root') canvas.removeRootElement(element as Root);
    else if (kind === 'shape') canvas.removeShape(element as Shape);
    else canvas.removeConnection(element as Connection);
    unlink(element);
  }

  const live = (id?: string): ElementLike | undefined =>
    id ? (registry.get(id) ?? scene.items.get(id)?.element) : undefined;
  const dirty: ElementLike[] = [];
  for (const [id, { element: spare, kind, values, links }] of scene.items) {
    const element = registry.get(id) ?? spare;
    const differs = LOOK.some((key) => JSON.stringify(element[key]) !== JSON.stringify(values[key]));
    const relinked = LINKS.filter((key) => element[key] !== live(links[key]));
    // diagram-js tells kinds apart by which keys there are.
    Object.entries(values).forEach(([key, value]) =>
      value === undefined ? delete element[key] : (element[key] = value),
    );
    if (registry.get(id)) {
      relinked.forEach((key) => (element[key] = live(links[key])));
    } else {
      relinked.filter((key) => key !== 'parent').forEach((key) => (element[key] = live(links[key])));
      const parent = live(links.parent) as Parent;
      if (kind === 'root') canvas.addRootElement(element as Root);
      else if (kind === 'shape') canvas.addShape(element as Shape, parent);
      else canvas.addConnection(element as Connection, parent);
    }
    if (differs || relinked.length > 0 || touched.has(links.labelTarget ?? id)) dirty.push(element);
  }

  // The order of children is that in which they are drawn and saved.
  const place = (child: ElementLike): number => scene.items.get(child.id)?.index ?? 0;
  for (const { children = [] } of registry.getAll()) {
    if (children.some((child: ElementLike, at: number) => place(child) !== at)) {
      dirty.push(children.sort((a: ElementLike, b: ElementLike) => place(a) - place(b))[0]);
    }
  }
  if (registry.get(oldRoot.id) !== oldRoot) {
    canvas.setRootElement(registry.get(scene.root) as Root);
    canvas.viewbox(viewbox);
  }
  return dirty;
}
