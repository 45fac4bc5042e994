import type { RunSummary } from '@pawl/kernel';
import { groupFilters, PAIRED_FIELDS, STATE_FIELDS, type RunFilter, type RunQuery } from '@pawl/ports';

type Filter = RunFilter<string | true>;

/** The keys of one journal's index. They share a hash tag, so one script may touch them all. */
export class Keys {
  private readonly prefix: string;
  /** A string: the journal cursor. */
  readonly cursor: string;
  /** A hash from a run's id to its summary. */
  readonly summaries: string;
  /** A hash from a run's id to the places that it and its tasks have in lists. */
  readonly places: string;
  /** What the keys of the quotas' meters begin with. */
  readonly quotas: string;

  constructor(journalId: string) {
    this.prefix = `pawl:{${journalId}}`;
    this.cursor = `${this.prefix}:cursor`;
    this.summaries = `${this.prefix}:summaries`;
    this.places = `${this.prefix}:places`;
    this.quotas = `${this.prefix}:quotas`;
  }

  /** Every list that a run is in. */
  listsOf({ status, ref, error, incident, conversationId, startedBy }: RunSummary): string[] {
    const filters = filtersOf({
      status,
      ref,
      name: ref?.split('@')[0],
      code: (error ?? incident)?.code,
      incident: incident && true,
      conversation: conversationId,
      starter: startedBy,
    });
    const among = (fields: string[]): Filter[] => filters.filter(({ field }) => fields.includes(field));
    const pairs = among(PAIRED_FIELDS).flatMap((filter) =>
      among(STATE_FIELDS).map((state) => [filter, state]),
    );
    return [[], ...filters.map((filter) => [filter]), ...pairs].map((group) => this.runs(group));
  }

  /** The lists that a run must be in, all of them, to match. */
  listsFor({ status, ref, code, incident, conversationId, startedBy }: RunQuery): string[] {
    const filters = filtersOf({
      status,
      [ref?.includes('@') ? 'ref' : 'name']: ref,
      code,
      incident,
      conversation: conversationId,
      starter: startedBy,
    });
    return (filters.length > 0 ? groupFilters(filters) : [[]]).map((group) => this.runs(group));
  }

  /** The runs that show an incident. */
  incidents(): string {
    return this.runs([{ field: 'incident', value: true }]);
  }

  /** The open tasks of one group, or of all. */
  tasks(group?: string): string {
    return `${this.prefix}:tasks${group === undefined ? '' : `:${JSON.stringify(group)}`}`;
  }

  /** The runs that watch what this key names. */
  watchers(key: string): string {
    return `${this.prefix}:watchers:${JSON.stringify(key)}`;
  }

  /** A sorted set of places. As JSON, a value keeps even half of a surrogate pair. */
  private runs(filters: readonly Filter[]): string {
    const parts = filters.map(({ field, value }) => `:${field}:${JSON.stringify(value)}`);
    return `${this.prefix}:runs${parts.join('')}`;
  }
}

function filtersOf(values: Record<string, Filter['value'] | undefined>): Filter[] {
  return Object.entries(values).flatMap(([field, value]) => (value === undefined ? [] : [{ field, value }]));
}
