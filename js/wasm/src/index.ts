import { guarded } from './engine.js';

export { Assistant, type AssistantOptions, type Provider, type RequestOptions } from './assistant.js';
export { Diagram, type Profile } from './diagram.js';
export { init } from './engine.js';
export { BpmnError } from './error.js';
export type {
  Answer,
  Branch,
  Capabilities,
  Changes,
  CompileOptions,
  Diff,
  Difference,
  ErrorKind,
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
  /** One for each operation, for a host that runs its own loop around a language model. */
  tools: { name: string; description: string; parameters: Schema }[];
}

/** The JSON Schemas of an outline, a batch and an agentic profile, and the tool definitions. */
export function schemas(): Schemas {
  const { outline, operations, agentic, tools } = JSON.parse(guarded((engine) => engine.schemas()));
  return { outline, operations, agentic, tools };
}
