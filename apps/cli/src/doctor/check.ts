import type { Installation } from './installation.ts';

export interface Finding {
  /** `warn` is weaker than the guarantee needs, `fail` does not work, and `unknown` cannot be seen from here. */
  readonly status: 'ok' | 'warn' | 'fail' | 'unknown';
  readonly message: string;
  /** What to do about it. */
  readonly fix?: string;
}

/** Gives nothing where it does not apply. A `PawlError` that it throws is its failure. */
export type Check = (installation: Installation) => Promise<Finding[]>;
