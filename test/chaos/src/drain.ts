import { setTimeout as sleep } from 'node:timers/promises';
import { childId, type HistoryEvent, type RunSummary, type RunView } from '@pawl/kernel';
import pLimit from 'p-limit';
import type { Deployment } from './deployment/deployment.ts';
import { recordedIn, type Evidence } from './ledger/evidence.ts';
import { retryOutages } from './persist.ts';

const LOOK_EVERY_MS = 1000;
/** Longer than the slowest retry of a job. */
const TIDY_SECONDS = 45;
const READ_SECONDS = 60;
const AT_ONCE = 8;

/** Waits until the runs have ended and the queues are empty, or for too long. Then it reads what there is. */
export async function drain(
  deployment: Deployment,
  ids: Iterable<string>,
  deadline: AbortSignal,
): Promise<Evidence> {
  const { gateways } = deployment;
  const limit = pLimit(AT_ONCE);
  const read = <T>(attempt: () => Promise<T>): Promise<T> =>
    limit(() => retryOutages(AbortSignal.timeout(READ_SECONDS * 1000), attempt));
  const runOf = (id: string): Promise<RunView | undefined> => read(() => gateways.request(`/v1/runs/${id}`));

  for (const id of ids) await untilEmpty(deadline, async () => ((await runOf(id))?.endedAt ? [] : [id]));
  const leftovers = await untilEmpty(AbortSignal.timeout(TIDY_SECONDS * 1000), () =>
    read(() => deployment.leftovers()),
  );

  const runs = new Map<string, RunView>();
  const histories = new Map<string, HistoryEvent[]>();
  const examine = async (id: string): Promise<void> => {
    const run = await runOf(id);
    if (!run) return;
    runs.set(id, run);
    const history = await read(() => gateways.list<HistoryEvent>(`/v1/runs/${id}/events`));
    histories.set(id, history);
    const children = history.filter(({ type }) => type === 'child.started');
    await Promise.all(children.map(({ data }) => examine(childId(id, data.id as string))));
  };
  await Promise.all([...ids].map(examine));
  const storedAt = await read(async () => deployment.storedAt?.());

  return {
    runs,
    histories,
    recordedAt: new Map([...histories].flatMap(([id, history]) => recordedIn(id, history, storedAt))),
    leftovers,
    results: await read(async () => deployment.results?.()),
    listedRuns: await read(() => gateways.list<RunSummary>('/v1/runs')),
    listedTasks: (await read(() => gateways.list<{ id: string }>('/v1/tasks'))).map(({ id }) => id),
  };
}

async function untilEmpty(deadline: AbortSignal, look: () => Promise<string[]>): Promise<string[]> {
  for (;;) {
    const found = await look();
    if (found.length === 0 || deadline.aborted) return found;
    await sleep(LOOK_EVERY_MS);
  }
}
