import type { Clock, Head } from '@pawl/ports';
import { LRUCache } from 'lru-cache';

const MOST_LOGS = 10_000;
const MOST_WEIGHT = 64 * 1024 * 1024;

/** So many logs stay however long they are quiet. */
export const QUIET_LOGS = 500;
/** A longer log costs more to read again, so it stays longer. */
export const STAY_MS_AN_ENTRY = 1500;

/** Folded logs. Most runs have ended or wait for a person, so it grows only while many of them move. */
export class FoldCache<Folded extends { readonly head: Head; readonly weight: number }> {
  private readonly logs = new LRUCache<string, { folded: Folded; staysUntil: number }>({
    max: MOST_LOGS,
    maxSize: MOST_WEIGHT,
    // A log too heavy for the cache would be read whole at every step. Its state is far lighter than its events.
    sizeCalculation: ({ folded }) => Math.min(folded.weight, MOST_WEIGHT / 8),
  });

  constructor(private readonly clock: Pick<Clock, 'now'>) {}

  get(id: string): Folded | undefined {
    return this.logs.get(id)?.folded;
  }

  set(id: string, folded: Folded, { hasEnded = false } = {}): void {
    const now = this.clock.now();
    this.logs.set(id, {
      folded,
      staysUntil: hasEnded ? -Infinity : now + STAY_MS_AN_ENTRY * folded.head.position,
    });
    while (this.logs.size > QUIET_LOGS && this.leastRecentStaysUntil() < now) this.logs.pop();
  }

  delete(id: string): void {
    this.logs.delete(id);
  }

  private leastRecentStaysUntil(): number {
    const [oldest] = this.logs.rvalues();
    return oldest?.staysUntil ?? Infinity;
  }
}
