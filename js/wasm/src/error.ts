import type { ErrorKind, Position, Problem } from './generated/types.js';

/** Why a call failed. The diagram is as it was before the call. */
export class BpmnError extends Error {
  override readonly name = 'BpmnError';

  constructor(
    /** `stale` is a proposal for a diagram that has changed since, and `internal` a fault of this package. */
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
