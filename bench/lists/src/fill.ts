import {
  effectKey,
  evolve,
  iso,
  openTasks,
  summarize,
  type Entry,
  type Run,
  type RunSummary,
} from '@pawl/kernel';
import { EMPTY_LOG, retryOutages, type Listing } from '@pawl/ports';
import { encodeEntry, type StoredEntry } from '@pawl/protocol';
import { Core, MACHINES, type BaseCore } from '@pawl/runtime';
import { PARKED } from './parked-run.ts';

export const DAY_MS = 86_400_000;
const PERIOD_MS = 20 * DAY_MS;
/** On a busy machine Redis can seem to be away. It is tried again for this long. */
const FILL_MS = 1_800_000;
const BATCH = 500;

/** One run in ten waits on a task and has a journal. The rest are only listed, since no list reads their journals. */
export async function fill(
  core: BaseCore,
  runs: number,
  parked: readonly Entry[],
  now: number,
): Promise<void> {
  const sample = JSON.stringify(parked);
  const deadline = AbortSignal.timeout(FILL_MS);
  const patiently = <T>(step: () => Promise<T>): Promise<T> => retryOutages(core.clock, deadline, step);
  for (let first = 0; first < runs; first += BATCH) {
    const numbers = Array.from({ length: Math.min(BATCH, runs - first) }, (_, offset) => first + offset);
    const timeOf = (n: number): number => Math.round(now - PERIOD_MS * (1 - n / runs));
    const listings = numbers
      .filter((n) => n % 10 !== 0)
      .map((n) => ({ run: summaryOf(n, timeOf(n)), tasks: [], searchKeys: core.searchKeys }));
    await patiently(() => list(core, listings));
    await Promise.all(numbers.filter((n) => n % 10 === 0).map((n) => park(core, sample, n, timeOf(n))));
  }
  await patiently(async () => core.indexer?.catchUp(Infinity));
}

/** A store without an index takes a listing only with an entry. */
async function list(core: BaseCore, listings: readonly Listing[]): Promise<void> {
  if (core instanceof Core) return core.index.apply('', '', listings);
  await Promise.all(listings.map((listing) => commit(core, { at: 0, input: null, events: [] }, listing)));
}

async function commit({ store, values }: BaseCore, entry: StoredEntry, listing: Listing): Promise<void> {
  const { id } = listing.run;
  await store.journal.commit(`run.${id}`, EMPTY_LOG, await encodeEntry(values, id, entry, listing), []);
}

/**
 * Of all runs, 10% fail, 1% show an incident and 79% complete. A customer has up to twenty.
 * The agent `steady`, the caller `careful` and the tenant `calm` never fail.
 */
function summaryOf(n: number, at: number): RunSummary {
  const failed = n % 10 === 1;
  const run = {
    id: `run-${n}`,
    type: 'agent:run',
    ref: `${!failed && n % 3 === 0 ? 'steady' : `agent${n % 7}`}@1`,
    startedBy: !failed && n % 11 < 4 ? 'careful' : `caller${n % 11}`,
    conversationId: `conversation-${Math.floor(n / 5)}`,
    context: {
      tenant: !failed && n % 13 < 4 ? 'calm' : `tenant${n % 13}`,
      customer: `c-${Math.floor(n / 20)}`,
    },
    createdAt: iso(at),
    usage: { inputTokens: 1200, outputTokens: 300 },
  } as const;
  const error = { code: 'LLM_ERROR', message: 'The provider is unavailable.' };
  if (n % 100 === 2)
    return { ...run, status: 'running', incident: { ...error, effectId: 'turn', attempts: 5 } };
  return {
    ...run,
    endedAt: iso(at + 5000),
    ...(failed ? { status: 'failed', error } : { status: 'completed' }),
  };
}

/** Stores a copy of the sample run in one append, as a fork does. */
async function park(core: BaseCore, sample: string, n: number, at: number): Promise<void> {
  const id = `run-${n}`;
  const copy = sample.replaceAll(PARKED.id, id).replaceAll(PARKED.group, `group${(n / 10) % 5}`);
  const entries = (JSON.parse(copy) as Entry[]).map((entry) => ({ ...entry, at }));
  const run = entries.reduce<Run | undefined>(
    (state, { events }) => evolve(MACHINES, state, events, at),
    undefined,
  );
  const last = entries.pop();
  if (!run || !last) throw new Error('The sample run has no journal.');

  const listing: Listing = {
    run: summarize(run),
    searchKeys: core.searchKeys,
    tasks: openTasks(run).map((task) => ({
      id: effectKey(id, task.id),
      groups: task.groups,
      createdAt: iso(at),
    })),
  };
  await commit(core, { ...last, prefix: entries }, listing);
}
