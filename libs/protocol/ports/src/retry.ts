import { messageOf } from '@pawl/kernel';
import { Unavailable } from './broker.ts';
import { sleep, type Clock } from './clock.ts';
import type { Log } from './log.ts';

const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 30_000;

/** The pause after a number of failures in a row. It doubles from a quarter of a second to half a minute. */
export function backoffMs(failures: number): number {
  return Math.min(FIRST_PAUSE_MS * 2 ** (failures - 1), LONGEST_PAUSE_MS);
}

/**
 * Tries until an attempt succeeds. `pauseAfter` gives the time until the next attempt, or throws to give up.
 * An abort cuts the pause short, and from then on an attempt's error is thrown as it is.
 */
export async function retry<T>(
  clock: Clock,
  signal: AbortSignal,
  attempt: () => Promise<T>,
  pauseAfter: (error: unknown) => number,
): Promise<T> {
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      if (signal.aborted) throw error;
      await sleep(clock, pauseAfter(error), signal);
    }
  }
}

/** Tries until the store is available. Once the signal has aborted, an outage is thrown like any other error. */
export function retryOutages<T>(clock: Clock, signal: AbortSignal, attempt: () => Promise<T>): Promise<T> {
  return retry(clock, signal, attempt, (error) => {
    if (error instanceof Unavailable) return FIRST_PAUSE_MS;
    throw error;
  });
}

interface Repetition {
  /** What the log says when a step fails. An outage is not logged here, because the store reports it. */
  readonly failure: string;
  /** The pause after a step that failed. */
  readonly retryMs: number;
}

/** Runs a step of background work again and again, until the signal aborts. It never rejects. */
export async function repeatUntilAborted(
  { clock, log }: { readonly clock: Clock; readonly log: Log },
  signal: AbortSignal,
  { failure, retryMs }: Repetition,
  step: () => Promise<void>,
): Promise<void> {
  while (!signal.aborted) {
    try {
      await step();
    } catch (error) {
      if (error !== signal.reason && !(error instanceof Unavailable))
        log.error({ error: messageOf(error) }, failure);
      await sleep(clock, retryMs, signal);
    }
  }
}
