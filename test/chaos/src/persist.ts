import { setTimeout as sleep } from 'node:timers/promises';

const PAUSE_MS = 250;

/** Tries until it works, whatever the failure. Past the deadline, it throws the last one. */
export async function retryOutages<T>(deadline: AbortSignal, attempt: () => Promise<T>): Promise<T> {
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      if (deadline.aborted) throw error;
      await sleep(PAUSE_MS);
    }
  }
}
