// The state of business objects and DI objects, as data that can be compared and put back.

import type { ModdleElement } from 'bpmn-js/lib/model/Types.js';

/** An object's properties and unknown attributes by name. Its lists are copies. */
export type State = Record<string, unknown>;
export type States = Map<ModdleElement, State>;

export interface Moddle {
  fromXML(xml: string, root: string): Promise<{ rootElement: ModdleElement; warnings: Error[] }>;
  toXML(definitions: ModdleElement): Promise<{ xml: string }>;
  create(type: string, properties?: object): ModdleElement;
  createAny(name: string, namespace: string, properties: object): ModdleElement;
  getPackage(uri: string): object | undefined;
  ids: { claim(id: string, element: ModdleElement): void };
}

interface Property {
  name: string;
  isReference?: boolean;
  ns: { prefix: string };
}

/** What bpmn-js keeps in step with the canvas by itself. */
const STRUCTURE = new Set(
  `id rootElements diagrams participants processRef messageFlows artifacts laneSets lanes childLaneSet flowNodeRef
  flowElements sourceRef targetRef incoming outgoing default attachedToRef isForCompensation properties dataObjectRef
  dataInputAssociations dataOutputAssociations dataInputs dataOutputs categoryValueRef categoryValue`.split(/\s+/),
);

export const isObject = (value: unknown): value is ModdleElement => Boolean((value as ModdleElement)?.$descriptor);

/** Whether an object is a vendor's that no moddle extension describes. Such a one is replaced whole, never changed. */
export const isGeneric = (object: ModdleElement): boolean => Boolean(object.$descriptor.isGeneric);

function ownProperties(object: ModdleElement): Property[] {
  return (object.$descriptor.properties ?? []).filter(({ name }: Property) => Object.hasOwn(object, name));
}

/** The objects directly inside one, by the name of their property. */
export function contents(object: ModdleElement): [string, ModdleElement[]][] {
  const containing = ownProperties(object).filter(({ isReference }) => !isReference);
  return containing.map(({ name }) => [name, [object[name]].flat().filter(isObject)]);
}

/** An object and all that are inside it, each before its contents. */
export function allIn(top: ModdleElement): ModdleElement[] {
  const all = [top];
  for (const object of all) contents(object).forEach(([, inner]) => inner.forEach((it) => all.push(it)));
  return all;
}

export function stateOf(object: ModdleElement): State {
  const state: State = { ...object.$attrs, $parent: object.$parent };
  for (const { name } of ownProperties(object)) {
    // moddle makes an empty list for whoever asks for one.
    if (!Array.isArray(object[name]) || object[name].length > 0) state[name] = copied(object[name]);
  }
  return state;
}

export function isStructure(object: ModdleElement, name: string): boolean {
  if (name === '$parent' || /^xmlns\b/.test(name) || /^(bpmndi|di|dc):/.test(object.$type)) return true;
  return STRUCTURE.has(name) && object.$descriptor.propertiesByName?.[name]?.ns.prefix === 'bpmn';
}

/** The values of `wanted` that an object does not have now. Those that it must lose are there as `undefined` or empty. */
export function differences(object: ModdleElement, wanted: State, counts: (name: string) => boolean): State {
  const now = stateOf(object);
  const names = Object.keys({ ...now, ...wanted }).filter((name) => counts(name) && !isSame(now[name], wanted[name]));
  // bpmn-js counts on a list being there once it has seen it.
  const none = (name: string): unknown => (Array.isArray(now[name]) ? [] : undefined);
  return Object.fromEntries(names.map((name) => [name, copied(wanted[name]) ?? none(name)]));
}

export function assign(object: ModdleElement, values: State): void {
  for (const [name, value] of Object.entries(values)) {
    if (name === '$parent') object.$parent = value;
    else object.set(name, value);
  }
}

/** Gives objects the structure that `states` has for them. Returns the former states of those that changed. */
export function restructure(states: States): States {
  const former: States = new Map();
  for (const [object, state] of states) {
    const values = differences(object, state, (name) => isStructure(object, name));
    if (Object.keys(values).length === 0) continue;
    former.set(object, stateOf(object));
    assign(object, values);
  }
  return former;
}

function copied(value: unknown): unknown {
  return Array.isArray(value) ? [...value] : value;
}

function isSame(one: unknown, other: unknown): boolean {
  if (!Array.isArray(one) || !Array.isArray(other)) return Object.is(one, other);
  return one.length === other.length && one.every((item, at) => item === other[at]);
}
