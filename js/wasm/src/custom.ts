// Rules and extensions that the host has written. Rust calls them through `host`.

import type { Operation, Severity, VendorElement } from './generated/types.js';
import type { Schema } from './schemas.js';

/** An element as a rule sees it: a node, a flow, a pool, a lane, an artifact, a process, a message and so on. */
export interface RuleElement {
  /** What operations call the element. It is the id, unless that is missing or not unique. */
  id: string;
  /** The XML name, such as `userTask`. */
  type: string;
  label?: string;
  documentation?: string;
  /** The id of the process, sub-process, collaboration or lane around it. */
  parent?: string;
  lane?: string;
  /** The ids of its sequence flows. */
  incoming: string[];
  outgoing: string[];
  /** One in a namespace is named `{URI}name`. */
  attributes: Record<string, string>;
  /** The contents of its `extensionElements`. */
  vendorElements: VendorElement[];
  /** Its other XML children, such as event definitions and a condition. */
  parts: VendorElement[];
}

/** What a rule has found at an element. */
export interface RuleFinding {
  message: string;
  hint?: string;
  /** Each is tried on a copy, and offered only if it removes the problem and adds no other. */
  fixes?: { title: string; operations: Operation[]; needs_consent?: boolean }[];
}

/** A rule of the host's own. It runs in each check and after each edit. */
export interface Rule {
  /** The name under which its problems are reported, and a policy refers to it. */
  name: string;
  /** It is `warning` if left out. An edit that adds an error is refused. */
  severity?: Severity;
  /** Is called for each element, and returns what is wrong with it, if anything. */
  check(
    element: RuleElement,
    all: ReadonlyMap<string, RuleElement>,
  ): RuleFinding[] | RuleFinding | string | false | null | undefined | void;
}

/** What an element has in an extension's namespace: attributes by their local names, and vendor elements. */
export interface StoredData {
  attributes: Record<string, string>;
  elements: VendorElement[];
}

/** Data of the host's own on elements. It shows in outlines, briefs and schemas, and operations can set it. */
export interface Extension<Value = unknown> {
  /** The key of the data in outlines and operations. Those that start with `x_` will always be free. */
  key: string;
  /** The URI of the XML namespace that holds the data. */
  namespace: string;
  /** The JSON Schema of a value. */
  schema: Schema;
  /** Lower-case word prefixes that mark a request to a small language model as being about this data. */
  keywords?: string[];
  /** Is called only for an element that has something in the namespace. `type` is its XML name. */
  read(stored: StoredData, type: string): Value | undefined;
  /** Returns all that the element is to have in the namespace. To refuse the edit, throw. */
  write(value: Value, type: string): Partial<StoredData>;
  /** A few words for the element's line in the brief. */
  brief?(value: Value): string;
  /** A short text to draw in the element's corner. */
  badge?(value: Value): string | undefined;
}

type Call =
  | { check: { callbacks: string[]; elements: RuleElement[] } }
  | { read: { callback: string; type: string; data: StoredData } }
  | { write: { callback: string; type: string; data: unknown } };

// A diagram keeps its rules and extensions alive through its options.
const callbacks = new WeakMap<object, string>();
const code = new Map<string, WeakRef<object>>();
const collected = new FinalizationRegistry<string>((callback) => code.delete(callback));
let lastCallback = 0;

/** Returns the text by which Rust calls a rule or an extension. */
export function callbackOf(custom: object): string {
  const known = callbacks.get(custom);
  if (known) return known;
  const callback = String(++lastCallback);
  callbacks.set(custom, callback);
  code.set(callback, new WeakRef(custom));
  collected.register(custom, callback);
  return callback;
}

export const host = {
  /** Whether Rust is waiting for the host's code, and so cannot be called. */
  isRunning: false,
  /** What the host's code threw in the present call. */
  thrown: undefined as unknown,

  call(request: string): string {
    host.isRunning = true;
    try {
      return JSON.stringify(answer(JSON.parse(request))) ?? 'null';
    } catch (error) {
      host.thrown ??= error;
      throw messageOf(error);
    } finally {
      host.isRunning = false;
    }
  },
};

function answer(call: Call): unknown {
  const find = <Custom>(callback: string): Custom => code.get(callback)?.deref() as Custom;
  if ('check' in call) {
    const { callbacks, elements } = call.check;
    const all = new Map(elements.map((element) => [element.id, element]));
    return callbacks.map((callback) => findings(find<Rule>(callback), elements, all));
  }
  if ('write' in call) return settled(find<Extension>(call.write.callback).write(call.write.data, call.write.type));
  const extension = find<Extension>(call.read.callback);
  const value = settled(extension.read(call.read.data, call.read.type));
  return value == null ? {} : { value, brief: extension.brief?.(value), badge: extension.badge?.(value) };
}

function findings(rule: Rule, elements: RuleElement[], all: Map<string, RuleElement>): object[] {
  return elements.flatMap((element, place) => {
    try {
      const found = [settled(rule.check(element, all)) || []].flat();
      return found.map((it) => ({ ...(typeof it === 'string' ? { message: it } : it), element: place }));
    } catch (error) {
      host.thrown = error;
      throw new Error(`\`${rule.name}\` at \`${element.id}\`: ${messageOf(error)}`, { cause: error });
    }
  });
}

function settled<Result>(result: Result): Result {
  if (!(result instanceof Promise)) return result;
  result.catch(() => undefined);
  throw new TypeError('it returned a promise, and must be synchronous');
}

export function messageOf(thrown: unknown): string {
  return thrown instanceof Error ? thrown.message : String(thrown);
}
