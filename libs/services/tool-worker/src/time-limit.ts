import type { Clock } from '@pawl/ports';

export const TIMED_OUT = Symbol('timed out');

/**
 * Gives up on `work` when the time is over, whether or not it heeds its signal. That signal aborts then, with a
 * `TimeoutError`, and also when `outer` does.
 */
export async function withTimeLimit<T>(
  { clock, seconds, outer }: { clock: Clock; seconds: number; outer?: AbortSignal },
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T | typeof TIMED_OUT> {
  outer?.throwIfAborted();
  const controller = new AbortController();
  const abort = (): void => controller.abort(outer?.reason);
  outer?.addEventListener('abort', abort);
  let cancel: (() => void) | undefined;
  const timedOut = new Promise<typeof TIMED_OUT>((resolve) => {
    cancel = clock.after(seconds * 1000, () => {
      resolve(TIMED_OUT);
      controller.abort(new DOMException(`The call took more than ${seconds} s.`, 'TimeoutError'));
    });
  });
  try {
    return await Promise.race([timedOut, work(controller.signal)]);
  } finally {
    cancel?.();
    outer?.removeEventListener('abort', abort);
  }
}
