import type { Journal } from '@pawl/ports';
import { skimEntry, skimSnapshot } from '@pawl/protocol';

const BATCH = 200;

/** An entry from which retention is counted. */
export interface Milestone {
  readonly kind: 'ending' | 'snapshot' | 'conversation' | 'notice';
  readonly log: string;
  /** The log's name without its kind. */
  readonly id: string;
  readonly sequence: number;
  readonly at: number;
}

/** The journal's milestones, in order. It reads each entry once, and no further ahead than one batch. */
export class ExpiryScanner {
  private cursor = 0;
  private ahead: Milestone[] = [];

  constructor(private readonly journal: Journal) {}

  /** Gives nothing at the end of the journal. */
  async first(signal: AbortSignal): Promise<Milestone | undefined> {
    for (let done = false; this.ahead.length === 0 && !done;) {
      signal.throwIfAborted();
      const batch = await this.journal.follow(this.cursor, BATCH);
      this.ahead = batch.entries.flatMap(({ log, sequence, entry }) => {
        const [book, id = ''] = log.split('.');
        const { at, retired, listing } = skimEntry(entry);
        const milestone = (kind: Milestone['kind']): Milestone[] => [{ kind, log, id, sequence, at }];
        if (retired) return milestone('notice');
        if (book === 'conversation') return milestone('conversation');
        return [
          ...(skimSnapshot(entry) ? milestone('snapshot') : []),
          ...(listing?.run.endedAt === undefined ? [] : milestone('ending')),
        ];
      });
      ({ cursor: this.cursor, done } = batch);
    }
    return this.ahead[0];
  }

  dropFirst(): void {
    this.ahead.shift();
  }
}
