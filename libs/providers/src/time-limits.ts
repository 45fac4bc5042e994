import { LIMITS } from '@pawl/kernel';
import type { Clock } from '@pawl/ports';
import { CallFailure } from './failure.ts';

/** The time limits of one request: on the whole of it, and on a stream's time without content. */
export class TimeLimits {
  private readonly controller = new AbortController();
  private readonly abort = (): void => this.controller.abort(this.caller.reason);
  private readonly cancelWhole: () => void;
  private readonly silentSeconds: number;
  private cancelSilence?: () => void;

  constructor(
    private readonly clock: Clock,
    private readonly caller: AbortSignal,
    { streamed, attempt }: { readonly streamed: boolean; readonly attempt: number },
  ) {
    caller.addEventListener('abort', this.abort);
    this.cancelWhole = this.failAfter(LIMITS.modelAttemptSeconds, 'The turn did not end within');
    // A model may think in silence. Each attempt waits twice as long, so that such a turn is not cut off for ever.
    this.silentSeconds = Math.min(
      LIMITS.modelSilenceSeconds * 2 ** (attempt - 1),
      LIMITS.modelAttemptSeconds,
    );
    if (streamed) this.noteContent();
  }

  /** Aborts with the caller's signal, or with a `CallFailure` when a limit has passed. */
  get signal(): AbortSignal {
    return this.controller.signal;
  }

  /** The model has written text, reasoning or arguments. A keep-alive is none of those. */
  noteContent(): void {
    this.cancelSilence?.();
    this.cancelSilence = this.failAfter(this.silentSeconds, 'The model wrote nothing for');
  }

  end(): void {
    this.cancelWhole();
    this.cancelSilence?.();
    this.caller.removeEventListener('abort', this.abort);
  }

  private failAfter(seconds: number, what: string): () => void {
    const fail = (): void =>
      this.controller.abort(new CallFailure('unavailable', `${what} ${seconds} s.`, { retry: 'transient' }));
    return this.clock.after(seconds * 1000, fail);
  }
}
