import type { RunSummary } from '@pawl/kernel';
import {
  groupFilters,
  groupLabels,
  INCIDENT_LABEL,
  labelsOfQuery,
  labelsOfRun,
  type Label,
  type RunQuery,
} from '@pawl/ports';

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
  listsOf(run: RunSummary): string[] {
    return [[], ...groupLabels(labelsOfRun(run))].map((group) => this.runs(group));
  }

  /** The lists that a run must be in, all of them, to match. */
  listsFor(query: RunQuery): string[] {
    const filters = labelsOfQuery(query);
    return (filters.length > 0 ? groupFilters(filters) : [[]]).map((group) => this.runs(group));
  }

  /** The runs that show an incident. */
  incidents(): string {
    return this.runs([INCIDENT_LABEL]);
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
  private runs(filters: readonly Label[]): string {
    const parts = filters.map(({ field, value }) => `:${field}:${JSON.stringify(value)}`);
    return `${this.prefix}:runs${parts.join('')}`;
  }
}
