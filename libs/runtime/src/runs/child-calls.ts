import {
  childId,
  findPending,
  foldEntry,
  recordCall,
  type CallRecord,
  type Entry,
  type KernelEvent,
  type Pending,
  type Run,
} from '@pawl/kernel';
import { MACHINES } from './machines.ts';

/** A parent is told of at most this many calls of one child. */
const MOST_RECORDS = 500;

interface Journals {
  entries(id: string): Promise<Entry[]>;
}

/**
 * The tool calls that a run and its descendants have made or begun, for a parent that gets no answer from it.
 * Past the limit, the latest are kept, and those that must not repeat before any other.
 */
export async function toolCallsOf(journals: Journals, runId: string): Promise<CallRecord[]> {
  const calls = await readCalls(journals, runId);
  const byImportance = calls.toSorted((a, b) => Number(a.mustNotRepeat ?? 0) - Number(b.mustNotRepeat ?? 0));
  const kept = new Set(byImportance.slice(-MOST_RECORDS));
  return calls.filter((call) => kept.has(call));
}

async function readCalls(journals: Journals, runId: string): Promise<CallRecord[]> {
  const calls: CallRecord[][] = [];
  const note = async (effect: Pending | undefined, ending?: KernelEvent): Promise<void> => {
    if (!effect || effect.heldBy || effect.paused) return;
    if (effect.kind === 'child') calls.push(await readCalls(journals, childId(runId, effect.id)));
    if (effect.kind === 'tool') calls.push([recordCall(effect, ...outcomeOf(ending))]);
  };

  let run: Run | undefined;
  for (const entry of await journals.entries(runId)) {
    for (const event of entry.events as KernelEvent[]) {
      if (run && isEndOfCall(event)) await note(findPending(run, event.data.id), event);
    }
    run = foldEntry(MACHINES, run, entry);
  }
  for (const effect of run?.pending ?? []) await note(effect);
  return calls.flat();
}

function isEndOfCall(event: KernelEvent): event is KernelEvent & { data: { id: string } } {
  return /^((tool|child)\.(completed|failed)|effect\.cancelled)$/.test(event.type);
}

function outcomeOf(ending: KernelEvent | undefined): [CallRecord['outcome'], result?: unknown] {
  if (ending?.type === 'tool.completed') return ['completed', ending.data.result];
  if (ending?.type !== 'tool.failed') return ['unknown'];
  const { error } = ending.data;
  return [error.code === 'TOOL_OUTCOME_UNKNOWN' ? 'unknown' : 'failed', error];
}
