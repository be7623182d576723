export { Assistant, type AssistantOptions, type Provider, type RequestOptions } from './assistant.js';
export type { Extension, Rule, RuleElement, RuleFinding, StoredData } from './custom.js';
export { Diagram, type MergeChoices, type Merged, type Profile } from './diagram.js';
export { init } from './engine.js';
export { BpmnError, type ErrorKind } from './error.js';
export type {
  Answer,
  Branch,
  Capabilities,
  Changes,
  Choice,
  CompileOptions,
  Conflict,
  Diff,
  Difference,
  Field,
  FieldChange,
  FieldValue,
  Finding,
  Fix,
  Found,
  Image,
  Marker,
  ModelMessage,
  ModelReply,
  ModelRequest,
  Operation,
  Outcome,
  Outline,
  Plan,
  Position,
  Problem,
  Progress,
  ProjectChange,
  ProjectCheck,
  Proposal,
  Query,
  Report,
  RunStep,
  Severity,
  Step,
  TrustScore,
  Usage,
  VendorElement,
} from './generated/types.js';
export type { OpenOptions } from './options.js';
export { Project } from './project.js';
export { type Schema, type Schemas, schemas } from './schemas.js';
