import { callbackOf, type Extension, type Rule } from './custom.js';
import { BpmnError } from './error.js';
import type { OpenOptions as WireOptions } from './generated/types.js';

/** How a diagram is read, edited and checked. */
export interface OpenOptions extends Omit<WireOptions, 'customRules' | 'customExtensions'> {
  /** Rules of the host's own, which run beside the built-in ones. */
  customRules?: Rule[];
  /** Data of the host's own on elements. */
  customExtensions?: Extension[];
}

/** Returns the options as JSON has them, with a callback in place of each piece of code. */
export function toWire(options: OpenOptions): WireOptions {
  // Rust tells what is wrong with anything but an object.
  if (!options?.customRules && !options?.customExtensions) return options as WireOptions;
  const customRules = listed(options.customRules, 'customRules', ['check']).map((rule) => ({
    name: rule.name,
    severity: rule.severity,
    callback: callbackOf(rule),
  }));
  const customExtensions = listed(options.customExtensions, 'customExtensions', ['read', 'write']).map((extension) => {
    const { key, namespace, schema, keywords } = extension;
    return { key, namespace, schema, keywords, callback: callbackOf(extension) };
  });
  return { ...options, customRules, customExtensions };
}

/** Returns a copy that later changes to the host's lists do not reach. */
export function copyOf(options: OpenOptions): OpenOptions {
  const { customRules, customExtensions } = options;
  return { ...options, customRules: customRules?.slice(), customExtensions: customExtensions?.slice() };
}

function listed<Custom>(list: Custom[] = [], option: string, methods: (keyof Custom & string)[]): Custom[] {
  const isComplete = (custom: Custom): boolean => methods.every((method) => typeof custom?.[method] === 'function');
  if (Array.isArray(list) && list.every(isComplete)) return list;
  throw new BpmnError('malformed', `\`${option}\` must be a list of objects that have ${methods.join('() and ')}()`);
}
