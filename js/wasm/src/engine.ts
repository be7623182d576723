// The one instance of the wasm module, and the guard around each call into it.

import { load } from '#load';
import { host } from './custom.js';
import { BpmnError } from './error.js';
import { createGlue, type wasm_bindgen } from './generated/glue.js';
import type { Request, Response } from './generated/types.js';

/** The Rust side's open diagrams and waiting turns. A trap replaces it with an empty one. */
export type Session = wasm_bindgen.Session;

/** The value that a response has under `Key`. */
export type Result<Key extends string> = Extract<Response, Record<Key, unknown>>[Key];

let compiled: WebAssembly.Module | undefined;
let session: Session | undefined;
let lastName = 0;

/** Loads the wasm file. Await it once, before anything else. By default it is the full one beside this file. */
export async function init(wasm: URL | BufferSource = new URL('./bpmn.wasm', import.meta.url)): Promise<void> {
  compiled ??= await WebAssembly.compile(wasm instanceof URL ? await load(wasm) : wasm);
}

/** Runs a call into wasm. If it traps, Rust was left in mid-call, so its memory is given up for a new instance. */
export function guarded<T>(call: (session: Session) => T): T {
  if (!compiled) throw new BpmnError('malformed', 'the wasm file is not loaded; call `await init()` first');
  if (host.isRunning) throw new BpmnError('malformed', 'a rule or an extension cannot call bpmn-wasm while it runs');
  host.thrown = undefined;
  try {
    if (!session) {
      const glue = createGlue();
      glue.initSync({ module: compiled });
      session = new glue.Session(host);
    }
    return call(session);
  } catch (thrown) {
    if (thrown instanceof BpmnError) throw thrown;
    session = undefined;
    const message = `bpmn-wasm failed inside (${thrown}). Open diagrams lose only their undo history.`;
    throw new BpmnError('internal', message, [], undefined, { cause: thrown });
  }
}

/** Sends a request, and returns what its response has under `key`. */
export function send<Key extends string>(request: Request, key: Key): Result<Key> {
  const json = jsonOf(request);
  return resultOf(
    guarded((session) => session.call(json)),
    key,
  );
}

/** Returns what a response has under `key`, or throws its error. */
export function resultOf<Key extends string>(json: string, key: Key): Result<Key> {
  const response = JSON.parse(json);
  if (!response.error) return response[key];
  const { kind, message, problems, position }: Result<'error'> = response.error;
  throw new BpmnError(kind, message, problems, position ?? undefined, host.thrown ? { cause: host.thrown } : {});
}

/** Returns a name for a diagram or a turn that no other has. No path starts like it. */
export function newName(): string {
  return `\0${++lastName}`;
}

/** Serialises an argument. This is done outside the guard, since a value that has no JSON is the caller's fault. */
export function jsonOf(value: unknown): string {
  try {
    return JSON.stringify(value) ?? 'null';
  } catch (cause) {
    throw new BpmnError('malformed', `the argument cannot be written as JSON: ${cause}`, [], undefined, { cause });
  }
}
