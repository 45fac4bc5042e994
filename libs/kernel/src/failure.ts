/** A coded error as data: how runs, calls and requests fail. */
export interface Failure {
  readonly code: string;
  readonly message: string;
  /** Narrows a broad code, such as `truncated` for `LLM_ERROR`. */
  readonly reason?: string;
}

/** A failure that the user can mend. Its message is shown as it is, without a stack trace. */
export class PawlError extends Error {
  override readonly name: string = 'PawlError';

  constructor(
    readonly code: string,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }

  static of({ code, message }: Failure): PawlError {
    return new PawlError(code, message);
  }

  get failure(): Failure {
    return { code: this.code, message: this.message };
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
