// Each tab keeps its work in a record of its own, and holds a lock on it while it is open.

import { createStore, entries, promisifyRequest } from 'idb-keyval';
import type { ChatState } from './chat/chat.js';

/** What survives a reload. */
export interface Work extends ChatState {
  name: string;
  file: Uint8Array | string;
  /** The id of the `BPMNDiagram` on the canvas. */
  diagram?: string;
  /** Whether it has changes that were not downloaded. */
  isChanged?: boolean;
  /** When the user last worked on it. */
  time: number;
  /** The work that this replaced, to go back to. It has none of its own. */
  previous?: Work;
}

/** These are the names of idb-keyval's default store, which holds the users' work. */
const database = createStore('keyval-store', 'keyval');

let own: string = crypto.randomUUID();

/** How long a page that was reloaded may take to let go of its record. */
const HANDOVER_MS = 2000;

/** Takes a record for as long as this page lives, unless another tab has it. */
function claim(key: string, options: LockOptions = { ifAvailable: true }): Promise<boolean> {
  return new Promise((resolve, reject) => {
    const hold = (lock: Lock | null) => {
      resolve(lock !== null);
      return lock && new Promise(() => {});
    };
    navigator.locks
      .request(key, options, hold)
      .catch((error) => (options.signal?.aborted ? resolve(false) : reject(error)));
  });
}

/** This tab's work. A new tab takes over the latest of a closed tab, or else starts from a copy of the latest. */
export async function load(): Promise<Work | undefined> {
  const records = (await entries<string, Work>(database)).sort(([, a], [, b]) => b.time - a.time);
  const remembered = records.filter(([key]) => key === sessionStorage.getItem('work'));
  const candidates = remembered.length > 0 ? remembered : records;
  for (const [key, work] of candidates) {
    const wait = remembered.length > 0 ? { signal: AbortSignal.timeout(HANDOVER_MS) } : undefined;
    if (!(await claim(key, wait))) continue;
    own = key;
    return work;
  }
  await claim(own);
  const latest = candidates[0]?.[1];
  // Its request is the other tab's, and the original should come back before the copy.
  return (
    latest && {
      ...latest,
      pending: undefined,
      draft: undefined,
      images: undefined,
      proposal: undefined,
      time: latest.time - 1,
    }
  );
}

export async function store(work: Work): Promise<void> {
  sessionStorage.setItem('work', own);
  await database('readwrite', (records) => {
    records.put(work, own);
    // Left to itself, a transaction commits only after a later event, which a page that is closing never gets.
    records.transaction.commit();
    return promisifyRequest(records.transaction);
  });
}
