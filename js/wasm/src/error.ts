import type { ErrorKind as AnyErrorKind, Position, Problem } from './generated/types.js';

/** The kinds of cause that lie in a file, an argument, an edit or a language model's reply. */
export type ErrorKind = Exclude<AnyErrorKind, 'provider' | 'stale'>;

/** Why a call failed. The diagram is as it was before the call. */
export class BpmnError extends Error {
  override readonly name = 'BpmnError';

  constructor(
    /** The kind of cause. `stale` means that the diagram changed after a proposal, and `internal` a bug in this package. */
    readonly kind: ErrorKind | 'provider' | 'stale' | 'internal',
    message: string,
    /** The errors that an edit would add, each with its fixes. */
    readonly problems: Problem[] = [],
    /** Where a file that cannot be read goes wrong. */
    readonly position?: Position,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}
