import type { Run } from '@pawl/kernel';
import { sleep } from '@pawl/ports';
import type { BaseCore } from '../base-core.ts';
import { POLL_MS } from './changes.ts';
import { liveTree } from './live-tree.ts';
import { changedTopic, endedTopic, waitsTopic } from './outbox.ts';

/**
 * Yields a run and its live descendants at once, and again whenever their tasks or children may have changed, until
 * the run has ended or the signal aborts. Their other steps cost no read. A descendant is read again only when it
 * has signalled, so the rest of its state may be as old as the last poll.
 */
export async function* followTree(
  { store, clock, runs }: Pick<BaseCore, 'store' | 'clock' | 'runs'>,
  id: string,
  signal: AbortSignal,
): AsyncGenerator<Run[]> {
  const loaded = new Map<string, Promise<Run | undefined>>();
  const listeners = new Map<string, () => void>();
  let alarm = new AbortController();
  const ring = (): void => alarm.abort('changed');

  function listen(topic: string, member: string): void {
    if (listeners.has(topic)) return;
    const onSignal = (): void => {
      loaded.delete(member);
      ring();
    };
    listeners.set(topic, store.listen(topic, onSignal));
  }

  function load(member: string): Promise<Run | undefined> {
    listen(waitsTopic(member), member);
    const run = loaded.get(member) ?? runs.load(member);
    loaded.set(member, run);
    return run;
  }

  function stopListeningExcept(wanted: ReadonlySet<string>): void {
    for (const [topic, stop] of listeners) {
      if (wanted.has(topic)) continue;
      listeners.delete(topic);
      stop();
    }
  }

  let cancelPoll = clock.after(POLL_MS, poll);
  function poll(): void {
    cancelPoll = clock.after(POLL_MS, poll);
    loaded.clear();
    ring();
  }

  signal.addEventListener('abort', ring);
  try {
    listen(endedTopic(id), id);
    // Until the start is recorded, any entry is news.
    listen(changedTopic(id), id);
    do {
      alarm = new AbortController();
      loaded.delete(id);
      const wanted = new Set([endedTopic(id)]);
      const visit = (member: string): Promise<Run | undefined> => {
        wanted.add(waitsTopic(member));
        return load(member);
      };
      const tree = await liveTree({ load: visit }, id);
      if (tree.length > 0) stopListeningExcept(wanted);
      yield tree;
      if (tree[0]?.end) return;
      if (!signal.aborted) await sleep(clock, POLL_MS, alarm.signal);
    } while (!signal.aborted);
  } finally {
    signal.removeEventListener('abort', ring);
    cancelPoll();
    stopListeningExcept(new Set());
  }
}
