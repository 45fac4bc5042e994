import type { RunQuery } from '@pawl/broker';
import type { RunSummary } from '@pawl/kernel';

/** The keys of one journal's index. They share a hash tag, so one script may touch them all. */
export class Keys {
  private readonly prefix: string;
  /** A string: the journal cursor. */
  readonly cursor: string;
  /** A hash from a run's id to its summary. */
  readonly summaries: string;
  /** A hash from a run's id to the places that it and its tasks have in lists. */
  readonly places: string;

  constructor(journalId: string) {
    this.prefix = `pawl:{${journalId}}`;
    this.cursor = `${this.prefix}:cursor`;
    this.summaries = `${this.prefix}:summaries`;
    this.places = `${this.prefix}:places`;
  }

  /** Every list that a run is in. */
  listsOf({ status, ref, error, incident, conversationId, startedBy }: RunSummary): string[] {
    return [
      this.list('runs'),
      ...this.filtered({
        status,
        ref,
        code: (error ?? incident)?.code,
        incident: incident && true,
        conversationId,
        startedBy,
      }),
      ...this.filtered({ ref: ref?.split('@')[0] }),
    ];
  }

  /** The lists that a run must be in, all of them, to match. */
  listsFor(query: RunQuery): string[] {
    const lists = this.filtered(query);
    return lists.length > 0 ? lists : [this.list('runs')];
  }

  /** The open tasks of one group, or of all. */
  tasks(group?: string): string {
    return this.list('tasks', group);
  }

  watchers(key: string): string {
    return this.list('watchers', key);
  }

  private filtered({ status, ref, code, incident, conversationId, startedBy }: Partial<RunQuery>): string[] {
    return Object.entries({
      status,
      ref,
      code,
      incident,
      conversation: conversationId,
      starter: startedBy,
    }).flatMap(([field, value]) => (value === undefined ? [] : this.list(`runs:${field}`, value)));
  }

  /** A sorted set of places. As JSON, a value keeps even half of a surrogate pair. */
  private list(name: string, value?: string | true): string {
    return `${this.prefix}:${name}${value === undefined ? '' : `:${JSON.stringify(value)}`}`;
  }
}
