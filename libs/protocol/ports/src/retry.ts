import { Unavailable } from './broker.ts';
import { sleep, type Clock } from './clock.ts';

const RETRY_MS = 250;

/** Tries until the broker is available. Once the signal has aborted, an outage is thrown like any other error. */
export async function retryOutages<T>(
  clock: Clock,
  signal: AbortSignal,
  attempt: () => Promise<T>,
): Promise<T> {
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof Unavailable) || signal.aborted) throw error;
      await sleep(clock, RETRY_MS, signal);
    }
  }
}
