// Finds, for the objects of a file that was just read, the live ones that stand for the same, so that those can stay.

import type { ModdleElement } from 'bpmn-js/lib/model/Types.js';
import { allIn, contents, isGeneric, isObject } from './objects.js';

type Likeness = (object: ModdleElement, isLive: boolean) => string | undefined;

/** Returns the live twin of each fresh object that has one. `renamed` has the new id under each old one. */
export function twinsOf(
  fresh: ModdleElement,
  live: ModdleElement,
  renamed: Map<string, string>,
): Map<ModdleElement, ModdleElement> {
  const [twins, taken] = [new Map([[fresh, live]]), new Set([live])];
  const pair = (freshOnes: ModdleElement[], liveOnes: ModdleElement[], likeness: Likeness): void => {
    const [wanting, free] = [freshOnes.filter((it) => !twins.has(it)), liveOnes.filter((it) => !taken.has(it))];
    if (wanting.length === 0 || free.length === 0) return;
    const waiting = new Map<string, ModdleElement[]>();
    for (const object of free.reverse()) {
      const like = likeness(object, true);
      if (like === undefined) continue;
      const alike = waiting.get(object.$type + like) ?? [];
      alike.push(object);
      waiting.set(object.$type + like, alike);
    }
    for (const object of wanting) {
      const like = likeness(object, false);
      const twin = like === undefined ? undefined : waiting.get(object.$type + like)?.pop();
      if (!twin) continue;
      twins.set(object, twin);
      taken.add(twin);
    }
  };
  const idOf: Likeness = (object, isLive) => (isLive && renamed.get(ownId(object) ?? '')) || ownId(object);
  const shownBy: Likeness = (object, isLive) => idOf((object.plane ?? object).bpmnElement, isLive);

  const [allFresh, allLive] = [allIn(fresh), allIn(live)];
  [idOf, shownBy].forEach((likeness) => pair(allFresh, allLive, likeness));
  const place: Likeness = (object, isLive) => (idOf(object, isLive) || isGeneric(object) ? undefined : '');
  const key: Likeness = (object, isLive) =>
    place(object, isLive) === '' ? (object.id ?? object.name ?? object.target) : undefined;
  for (const object of allFresh) {
    const twin = twins.get(object);
    for (const [name, inner] of twin ? contents(object) : []) {
      const candidates = [twin[name]].flat().filter(isObject);
      [signature, key, place].forEach((likeness) => pair(inner, candidates, likeness));
    }
  }
  return twins;
}

/** A vendor's ids need not be unique in the file. */
function ownId(object?: ModdleElement): string | undefined {
  return /^bpmn(di)?:/.test(object?.$type) ? object.id : undefined;
}

/** All that an object without an id of BPMN's says, with what is inside it. */
function signature(object: ModdleElement): string | undefined {
  // As JSON, an object has neither its parent nor its references.
  return ownId(object) ? undefined : JSON.stringify(object);
}
