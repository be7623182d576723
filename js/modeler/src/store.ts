// Each tab keeps its work in a record of its own, and holds a lock on it while it is open.

import { entries, set } from 'idb-keyval';
import type { Line } from './log.js';

/** What survives a reload. */
export interface Work {
  name: string;
  file: Uint8Array | string;
  lines: Line[];
  conversation?: unknown;
  /** The text of a request that was under way. */
  pending?: string;
  /** Whether it has changes that were not downloaded. */
  isChanged?: boolean;
  /** When the user last worked on it. */
  time: number;
}

let own: string = crypto.randomUUID();

/** Takes a record for as long as this page lives, unless another tab has it. */
function claim(key: string): Promise<boolean> {
  return new Promise((resolve, reject) => {
    const hold = (lock: Lock | null) => {
      resolve(lock !== null);
      return lock && new Promise(() => {});
    };
    navigator.locks.request(key, { ifAvailable: true }, hold).catch(reject);
  });
}

/** This tab's work. A new tab takes over the latest of a closed tab, or else starts from a copy of the latest. */
export async function load(): Promise<Work | undefined> {
  const records = (await entries<string, Work>()).sort(([, a], [, b]) => b.time - a.time);
  const remembered = records.filter(([key]) => key === sessionStorage.getItem('work'));
  const candidates = remembered.length > 0 ? remembered : records;
  for (const [key, work] of candidates) {
    if (!(await claim(key))) continue;
    own = key;
    return work;
  }
  await claim(own);
  const latest = candidates[0]?.[1];
  // Its request is the other tab's, and the original should come back before the copy.
  return latest && { ...latest, pending: undefined, time: latest.time - 1 };
}

export async function store(work: Work): Promise<void> {
  sessionStorage.setItem('work', own);
  await set(own, work);
}
