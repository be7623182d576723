// The one instance of the wasm module, and the guard around each call into it.

import { load } from '#load';
import { BpmnError } from './error.js';
import { createGlue } from './generated/glue.js';
import type { Failure } from './generated/types.js';

export type Engine = ReturnType<typeof createGlue>;

let compiled: WebAssembly.Module | undefined;
let engine: Engine | undefined;

/** Loads the wasm file. Await it once, before anything else. By default it is looked for beside this file. */
export async function init(wasm: URL | BufferSource = new URL('./bpmn.wasm', import.meta.url)): Promise<void> {
  compiled ??= await WebAssembly.compile(wasm instanceof URL ? await load(wasm) : wasm);
}

/** Rust throws its errors as text. Anything else left it in mid-call, so its memory is given up for a new instance. */
export function guarded<T>(call: (engine: Engine) => T): T {
  if (!compiled) throw new BpmnError('malformed', 'the wasm file is not loaded; call `await init()` first');
  try {
    if (!engine) {
      engine = createGlue();
      engine.initSync({ module: compiled });
    }
    return call(engine);
  } catch (thrown) {
    if (thrown instanceof BpmnError) throw thrown;
    if (typeof thrown === 'string') {
      const { kind, message, problems, position }: Failure = JSON.parse(thrown);
      throw new BpmnError(kind, message, problems, position ?? undefined);
    }
    engine = undefined;
    const message = `bpmn-wasm failed inside (${thrown}). Open diagrams lose only their undo history.`;
    throw new BpmnError('internal', message, [], undefined, { cause: thrown });
  }
}

/** JSON for an argument. This is done outside the guard, since a value that has none is the caller's fault. */
export function jsonOf(value: unknown): string {
  try {
    return JSON.stringify(value) ?? 'null';
  } catch (cause) {
    throw new BpmnError('malformed', `the argument cannot be written as JSON: ${cause}`, [], undefined, { cause });
  }
}
