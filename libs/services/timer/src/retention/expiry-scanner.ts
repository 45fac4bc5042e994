import type { JournalFeed } from '@pawl/ports';
import { skimEntry, skimSnapshot } from '@pawl/protocol';

const BATCH = 1000;

/** An entry from which retention is counted. */
export interface Milestone {
  readonly kind: 'ending' | 'snapshot' | 'conversation' | 'tombstone';
  readonly log: string;
  /** The log's name without its kind. */
  readonly id: string;
  readonly sequence: number;
  readonly at: number;
}

/** The journal's milestones, in order. It reads each entry once, and no further ahead than one batch. */
export class ExpiryScanner {
  private cursor = 0;
  private ahead = new Set<Milestone>();

  constructor(private readonly journal: JournalFeed) {}

  /** The oldest milestones that have not been dropped. It is empty only at the end of the journal. */
  async next(signal: AbortSignal): Promise<Milestone[]> {
    for (let done = false; this.ahead.size === 0 && !done;) {
      signal.throwIfAborted();
      const batch = await this.journal.follow(this.cursor, BATCH);
      const milestones = batch.entries.flatMap(({ log, sequence, entry }) => {
        const [logKind, id = ''] = log.split('.');
        const { at, retired, listing } = skimEntry(entry);
        const milestone = (kind: Milestone['kind']): Milestone[] => [{ kind, log, id, sequence, at }];
        if (retired) return milestone('tombstone');
        if (logKind === 'conversation') return milestone('conversation');
        return [
          ...(skimSnapshot(entry) ? milestone('snapshot') : []),
          ...(listing?.run.endedAt === undefined ? [] : milestone('ending')),
        ];
      });
      this.ahead = new Set(milestones);
      ({ cursor: this.cursor, done } = batch);
    }
    return [...this.ahead];
  }

  drop(milestone: Milestone): void {
    this.ahead.delete(milestone);
  }
}
