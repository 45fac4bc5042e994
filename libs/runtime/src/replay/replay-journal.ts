import { messageOf, PawlError, replay, type Entry, type Input } from '@pawl/kernel';
import type { JournalDocument } from '../api/journal-document.ts';
import { MACHINES } from '../runs/machines.ts';
import { explain, type Difference } from './difference.ts';
import { invalidJournal } from './read-journal.ts';
import { underSpec, type TrialSpec } from './under-spec.ts';

export interface Replay {
  readonly runId: string;
  /** How many the journal has. */
  readonly events: number;
  readonly divergence?: Difference;
}

/** Decides a journal's inputs again with today's code and, if one is given, another spec. It does no I/O. */
export function replayJournal({ runId, entries }: JournalDocument, spec?: TrialSpec): Replay {
  const events = entries.reduce((sum, entry) => sum + entry.events.length, 0);
  let reached = 0;
  function* counted(all: readonly Entry[]): Generator<Entry> {
    for (const entry of all) {
      yield entry;
      reached += 1;
    }
  }
  try {
    const divergence = replay(MACHINES, counted(spec ? underSpec(entries, spec) : entries));
    return { runId, events, divergence: divergence && explain(runId, divergence) };
  } catch (error) {
    if (error instanceof PawlError) throw error;
    // Machines trust their inputs, and a file may hold anything in their place.
    const type = JSON.stringify((entries[reached]?.input as Input | undefined)?.type);
    throw invalidJournal(
      `This release cannot decide entries[${reached}] of run ${runId}, an input of type ${type} (${messageOf(error)}). ` +
        'If it was edited, export the run again; if a later release wrote it, upgrade Pawl.',
    );
  }
}
