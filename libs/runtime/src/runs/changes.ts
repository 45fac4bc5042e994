import { sleep } from '@pawl/ports';
import type { BaseCore } from '../base-core.ts';

/** A signal can be lost, so a watcher also looks this often. */
export const POLL_MS = 2000;

/** Yields at once, and again whenever the topic may have been signalled since, until the signal aborts. */
export async function* changes(
  { store, clock }: Pick<BaseCore, 'store' | 'clock'>,
  topic: string,
  signal: AbortSignal,
): AsyncGenerator<void> {
  let alarm = new AbortController();
  // Without a reason, each abort would build an exception and its stack.
  const ring = (): void => alarm.abort('changed');
  const stopListening = store.listen(topic, ring);
  signal.addEventListener('abort', ring);
  try {
    do {
      alarm = new AbortController();
      yield;
      if (!signal.aborted) await sleep(clock, POLL_MS, alarm.signal);
    } while (!signal.aborted);
  } finally {
    signal.removeEventListener('abort', ring);
    stopListening();
  }
}
