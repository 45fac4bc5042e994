import { EventEmitter, on } from 'node:events';
import type { TimerChange } from '@pawl/ports';
import type { Connection } from './connection.ts';

export class Timers {
  private readonly events = new EventEmitter().setMaxListeners(0);

  constructor(private readonly db: Connection) {}

  /** Call it within a write. */
  record({ key, dueAt }: TimerChange): void {
    if (dueAt === undefined) this.db.run('DELETE FROM timers WHERE key = ?', key);
    else this.db.run('INSERT OR REPLACE INTO timers (key, due_at) VALUES (?, ?)', key, dueAt);
  }

  announce({ key, dueAt }: TimerChange): void {
    this.events.emit('change', dueAt === undefined ? { key } : { key, dueAt });
  }

  async *watch(signal: AbortSignal): AsyncIterable<TimerChange> {
    try {
      // Reading and subscribing in one step leaves no gap for a change to fall into.
      const armed = this.db.all<TimerChange>('SELECT key, due_at AS dueAt FROM timers');
      const changes = on(this.events, 'change', { signal, close: ['close'] });
      try {
        yield* armed;
        for await (const [change] of changes) yield change as TimerChange;
      } finally {
        await changes.return?.();
      }
    } catch (error) {
      if (!signal.aborted) throw error;
    }
  }

  /** Ends every watch. */
  close(): void {
    this.events.emit('close');
  }
}
