import { send } from './engine.js';
import { type OpenOptions, toWire } from './options.js';

/** A JSON Schema. */
export interface Schema {
  type?: string;
  description?: string;
  enum?: string[];
  properties?: Record<string, Schema>;
  [keyword: string]: unknown;
}

export interface Schemas {
  outline: Schema;
  operations: Schema;
  agentic: Schema;
  /** A tool definition for each operation, for a host that runs its own loop around a language model. */
  tools: { name: string; description: string; parameters: Schema }[];
}

/**
 * Returns the JSON Schemas of an outline, a batch of operations and an agentic profile, and the tool definitions. They
 * include the data of any `customExtensions` in the options.
 */
export function schemas(options: OpenOptions = {}): Schemas {
  type All = Omit<Schemas, 'agentic'> & { extensions: { agentic: Schema } };
  const { outline, operations, extensions, tools } = send(
    { method: 'schemas', options: toWire(options) },
    'schemas',
  ) as All;
  return { outline, operations, agentic: extensions.agentic, tools };
}
