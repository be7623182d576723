import { send } from './engine.js';

export { Assistant, type AssistantOptions, type Provider, type RequestOptions } from './assistant.js';
export { Diagram, type Profile } from './diagram.js';
export { init } from './engine.js';
export { BpmnError, type ErrorKind } from './error.js';
export type {
  Answer,
  Branch,
  Capabilities,
  Changes,
  CompileOptions,
  Diff,
  Difference,
  Field,
  FieldChange,
  FieldValue,
  Fix,
  Image,
  Marker,
  ModelMessage,
  ModelReply,
  ModelRequest,
  OpenOptions,
  Operation,
  Outcome,
  Outline,
  Position,
  Problem,
  Progress,
  Proposal,
  Report,
  RunStep,
  Severity,
  Step,
  TrustScore,
  Usage,
} from './generated/types.js';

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

/** Returns the JSON Schemas of an outline, a batch of operations and an agentic profile, and the tool definitions. */
export function schemas(): Schemas {
  type All = Omit<Schemas, 'agentic'> & { extensions: { agentic: Schema } };
  const { outline, operations, extensions, tools } = send({ method: 'schemas' }, 'schemas') as All;
  return { outline, operations, agentic: extensions.agentic, tools };
}
