import type { Scheduling } from '@pawl/protocol';

/** Something that waits. Within its flow, a lower `since` goes first. */
export interface Waiter extends Pick<Scheduling, 'priority' | 'tenant' | 'urgent'> {
  readonly since: number;
}

/** The waiters of one priority. Its tenants go round in the map's order. */
class Level<T extends Waiter> {
  readonly tenants = new Map<string | undefined, T[]>();
  /** The virtual time of its next turn. */
  due = 0;

  /** `stride` is the virtual time that each of its turns costs. */
  constructor(readonly stride: number) {}
}

/**
 * Urgent waiters go first. The priorities then share the turns by stride scheduling, so none starves, and the tenants
 * of a priority take theirs one each.
 */
export class FairQueue<T extends Waiter> {
  size = 0;
  /** High work gets eight turns to each of normal work, and normal work four to each of low. */
  private readonly levels = {
    urgent: new Level<T>(0),
    high: new Level<T>(1),
    normal: new Level<T>(8),
    low: new Level<T>(32),
  };
  private now = 0;

  add(waiter: T): void {
    const level = this.levelOf(waiter);
    // A priority saves up no turns while it has no work.
    if (level.tenants.size === 0) level.due = waiter.urgent ? -Infinity : this.now + level.stride;
    const line = level.tenants.get(waiter.tenant) ?? [];
    line.splice(line.findLastIndex(({ since }) => since <= waiter.since) + 1, 0, waiter);
    level.tenants.set(waiter.tenant, line);
    this.size++;
  }

  /** Whose turn it is. */
  peek(): T | undefined {
    let next = this.levels.urgent;
    for (const level of Object.values(this.levels)) {
      if (level.tenants.size > 0 && (next.tenants.size === 0 || level.due < next.due)) next = level;
    }
    const [line] = next.tenants.values();
    return line?.[0];
  }

  /** Removes a waiter that is served, at the cost of its priority's and its tenant's turn. */
  serve(waiter: T): void {
    const level = this.levelOf(waiter);
    if (!this.delete(waiter)) return;
    this.now = Math.max(this.now, level.due);
    level.due += level.stride;
    const line = level.tenants.get(waiter.tenant);
    if (line && level.tenants.delete(waiter.tenant)) level.tenants.set(waiter.tenant, line);
  }

  /** Removes a waiter that gives up, and says whether it was there. */
  delete(waiter: T): boolean {
    const { tenants } = this.levelOf(waiter);
    const line = tenants.get(waiter.tenant) ?? [];
    const index = line.indexOf(waiter);
    if (index < 0) return false;
    if (index === 0) line.shift();
    else line.splice(index, 1);
    if (line.length === 0) tenants.delete(waiter.tenant);
    this.size--;
    return true;
  }

  /** Removes and gives the waiters that `select` picks from each flow, which it gets oldest first. */
  extract(select: (flow: readonly T[]) => readonly T[]): T[] {
    const extracted = Object.values(this.levels).flatMap(({ tenants }) =>
      [...tenants].flatMap(([tenant, line]) => {
        const picked = new Set(select(line));
        const rest = line.filter((waiter) => !picked.has(waiter));
        if (rest.length > 0) tenants.set(tenant, rest);
        else tenants.delete(tenant);
        return [...picked];
      }),
    );
    this.size -= extracted.length;
    return extracted;
  }

  private levelOf({ urgent, priority = 'normal' }: Waiter): Level<T> {
    return this.levels[urgent ? 'urgent' : priority];
  }
}
