import type { TimerChange } from '@pawl/ports';
import type { Link } from '../engine/link.ts';

/** The last record of each timer, and those who watch them. */
export class TimerStore {
  readonly armed = new Map<string, number>();
  private readonly watchers = new Set<(change: TimerChange) => void>();

  set({ key, dueAt }: TimerChange): void {
    if (dueAt === undefined) this.armed.delete(key);
    else this.armed.set(key, dueAt);
    for (const watcher of this.watchers) watcher(dueAt === undefined ? { key } : { key, dueAt });
  }

  /** Changes keep their order. A watch whose link fails throws, and its owner must begin again. */
  async *watch(link: Link, signal: AbortSignal): AsyncGenerator<TimerChange> {
    const unread: TimerChange[] = [...this.armed].map(([key, dueAt]) => ({ key, dueAt }));
    let wake: (() => void) | undefined;
    const abort = (): void => wake?.();
    const watcher = (change: TimerChange): void => {
      unread.push(change);
      wake?.();
    };
    this.watchers.add(watcher);
    signal.addEventListener('abort', abort);
    try {
      while (!signal.aborted) {
        if (unread.length === 0) await new Promise<void>((resolve) => (wake = resolve));
        else yield* await link.call('watch', 'timers', () => unread.splice(0));
      }
    } finally {
      this.watchers.delete(watcher);
      signal.removeEventListener('abort', abort);
    }
  }
}
