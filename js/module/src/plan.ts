// Works out what an edit of the file means for the live objects and elements, and changes none of them.

import type { ModdleElement } from 'bpmn-js/lib/model/Types.js';
import type { Outcome } from 'bpmn-wasm';
import type { ElementLike } from 'diagram-js/lib/model/Types.js';
import {
  allIn,
  assign,
  differences,
  isGeneric,
  isObject,
  isStructure,
  type State,
  type States,
  stateOf,
} from './objects.js';
import { bound, type Scene } from './scene.js';
import { twinsOf } from './twins.js';

/** The definitions and the canvas at one time. */
export interface Stage {
  states: States;
  scene: Scene;
}

/** New values for an object, which is the business object of `element` or lies inside it. */
export interface Update {
  element: ElementLike;
  object: ModdleElement;
  properties: State;
}

export interface Plan {
  outcome: Outcome;
  before: Stage;
  after: Stage;
  updates: Update[];
  /** The shapes and then the connections that are new in the file, each after what it is in or on. */
  added: ElementLike[];
  /** The connections and then the shapes that are gone from the file, each before what it was in or on. */
  removed: ElementLike[];
}

interface Tree {
  definitions: ModdleElement;
  scene: Scene;
}

/** The objects of `fresh` that have no live twin are taken over. */
export function plan(live: Tree, fresh: Tree, outcome: Outcome): Plan {
  const renamed = new Map<string, string>();
  for (const { old_id, new_id } of outcome.report.differences) {
    if (old_id && new_id && old_id !== new_id) renamed.set(old_id, new_id);
  }
  const twins = twinsOf(fresh.definitions, live.definitions, renamed);
  const liveOf = (value: unknown): unknown =>
    Array.isArray(value) ? value.map(liveOf) : isObject(value) ? (twins.get(value) ?? value) : value;
  const before = { scene: live.scene, states: statesIn(live.definitions) };
  const after = { scene: bound(fresh.scene, live.scene, liveOf, renamed), states: new Map() };
  for (const [object, state] of statesIn(fresh.definitions)) {
    const wanted = Object.fromEntries(Object.entries(state).map(([name, value]) => [name, liveOf(value)]));
    after.states.set(liveOf(object), wanted);
    if (!twins.has(object))
      assign(
        object,
        differences(object, wanted, () => true),
      );
  }
  return {
    outcome,
    before,
    after,
    updates: updates(before, after),
    added: onlyIn(after, before),
    removed: onlyIn(before, after).reverse(),
  };
}

function statesIn(definitions: ModdleElement): States {
  return new Map(allIn(definitions).map((it) => [it, isGeneric(it) ? { $parent: it.$parent } : stateOf(it)]));
}

function onlyIn(stage: Stage, other: Stage): ElementLike[] {
  const own = [...stage.scene.items].filter(
    ([element, { kind, links, businessObject }]) =>
      kind !== 'root' && !links.labelTarget && !other.scene.items.has(element) && !other.states.has(businessObject),
  );
  // An association may end at a flow.
  const turn = ([, { kind, links, look }]: (typeof own)[0]): number =>
    kind === 'shape' ? Number(Boolean(links.host)) : 2 + Number(look.type === 'bpmn:Association');
  return own.sort((one, another) => turn(one) - turn(another)).map(([element]) => element);
}

function updates(before: Stage, after: Stage): Update[] {
  const owners = new Map<ModdleElement, ElementLike>();
  for (const [element, { businessObject, kind, links }] of before.scene.items) {
    if (links.labelTarget || (kind === 'root' && owners.has(businessObject))) continue;
    owners.set(businessObject, element);
    if (businessObject?.processRef) owners.set(businessObject.processRef, element);
  }
  const ownerOf = (object?: ModdleElement): ElementLike =>
    object ? (owners.get(object) ?? ownerOf(object.$parent)) : before.scene.root;
  const kept = [...after.states].filter(([object]) => before.states.has(object));
  const all = kept.map(([object, state]) => ({
    element: ownerOf(object),
    object,
    properties: differences(object, state, (name) => !isStructure(object, name)),
  }));
  return all.filter(({ properties }) => Object.keys(properties).length > 0);
}
