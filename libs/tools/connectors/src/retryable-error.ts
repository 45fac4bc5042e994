import type { Fault } from '@pawl/kernel';

/** A failure of one of Pawl's own connectors that knows how it may be retried. */
export class RetryableError extends Error {
  override readonly name = 'RetryableError';

  constructor(
    readonly code: string,
    message: string,
    readonly advice: Required<Pick<Fault, 'retry'>> & Pick<Fault, 'safeToRepeat' | 'retryAfterMs'>,
  ) {
    super(message);
  }
}
