import { getHeapStatistics } from 'node:v8';
import type { Clock, Head } from '@pawl/ports';
import { LRUCache } from 'lru-cache';

const MIB = 1024 * 1024;
const MOST_LOGS = 10_000;

/** So many logs, of so much weight in all, stay however long they are quiet. */
export const QUIET_LOGS = 500;
const QUIET_WEIGHT = 64 * MIB;
/** A longer log costs more to read again, so it stays longer. */
export const STAY_MS_AN_ENTRY = 1500;
/** A log that was used this lately is likely to be used again soon. */
export const IN_USE_MS = 30_000;

interface Cached<Folded> {
  readonly folded: Folded;
  readonly weight: number;
  readonly staysUntil: number;
  readonly inUseUntil: number;
}

/** Folded logs. Most runs have ended or wait for a person, so it grows only while many of them move. */
export class FoldCache<Folded extends { readonly head: Head; readonly weight: number }> {
  private readonly logs = new LRUCache<string, Cached<Folded>>({
    max: MOST_LOGS,
    maxSize: Number.MAX_SAFE_INTEGER,
    sizeCalculation: ({ weight }) => weight,
  });

  constructor(
    private readonly clock: Pick<Clock, 'now'>,
    private readonly mostWeight = Math.min(getHeapStatistics().heap_size_limit / 4, 256 * MIB),
  ) {}

  get(id: string): Folded | undefined {
    return this.logs.get(id)?.folded;
  }

  set(id: string, folded: Folded, { hasEnded = false } = {}): void {
    const now = this.clock.now();
    this.logs.set(id, {
      folded,
      // A log too heavy for the cache would be read whole at every step. Its state is far lighter than its events.
      weight: Math.ceil(Math.min(folded.weight, this.mostWeight / 8)) || 1,
      staysUntil: hasEnded ? -Infinity : now + STAY_MS_AN_ENTRY * folded.head.position,
      inUseUntil: hasEnded ? -Infinity : now + IN_USE_MS,
    });
    while (this.isLeastRecentSpare(now)) this.logs.pop();
    while (this.logs.calculatedSize > this.mostWeight) this.logs.delete(this.cheapestToLose(now));
  }

  delete(id: string): void {
    this.logs.delete(id);
  }

  private isLeastRecentSpare(now: number): boolean {
    const isCrowded = this.logs.size > QUIET_LOGS;
    const isHeavy = this.logs.calculatedSize > QUIET_WEIGHT;
    if (!isCrowded && !isHeavy) return false;
    const [oldest] = this.logs.rvalues();
    if (!oldest || oldest.staysUntil >= now) return false;
    return isCrowded || oldest.inUseUntil < now;
  }

  /**
   * The least recent log that is not in use, or else the heaviest. Logs in use take turns, so dropping the least
   * recent of them would drop each one just before its turn.
   */
  private cheapestToLose(now: number): string {
    let heaviest = { id: '', weight: 0 };
    for (const id of this.logs.rkeys()) {
      const { weight = 0, inUseUntil = now } = this.logs.peek(id) ?? {};
      if (inUseUntil < now) return id;
      if (weight >= heaviest.weight) heaviest = { id, weight };
    }
    return heaviest.id;
  }
}
