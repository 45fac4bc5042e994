import type { Entry } from '@pawl/kernel';

export const JOURNAL_FORMAT = 'pawl-journal';
/** Raise it whenever a release exports journals that an earlier one would misread. Every version stays readable. */
export const JOURNAL_VERSION = 1;

/** A run's journal as it is exported. Large values are in place, so it needs nothing else. */
export interface JournalDocument {
  readonly format: typeof JOURNAL_FORMAT;
  readonly version: number;
  readonly runId: string;
  readonly entries: readonly Entry[];
}

export function journalDocument(runId: string, entries: readonly Entry[]): JournalDocument {
  return {
    format: JOURNAL_FORMAT,
    version: JOURNAL_VERSION,
    runId,
    entries: entries.map(({ at, snapshot, input, events }) => ({ at, snapshot, input, events })),
  };
}
