import { CONVERSATION } from '@pawl/agent';
import type { Start } from '@pawl/kernel';
import { sleep, Unavailable, type Index, type Lists } from '@pawl/ports';
import { targetOfReducerJob } from '@pawl/protocol';
import type { BaseCore } from '../base-core.ts';
import { settleKey } from '../jobs/jobs.ts';
import { PATIENCE_MS } from '../jobs/receipts.ts';
import { requireBroker } from '../require-broker.ts';
import { readCursor } from '../runs/index-cursor.ts';
import { isStartQueued } from '../runs/queued-starts.ts';
import { currentIndex } from './current-index.ts';

// A request for an erasure must find the runs that the reducers are still busy with, and that no list has yet.

export type QueuedWorkCore = Pick<BaseCore, 'broker' | 'values' | 'clock' | 'indexer'> & {
  readonly index: Lists & Partial<Pick<Index, 'cursor'>>;
};

const FIRST_PAUSE_MS = 5;

/** Waits until a queued start has been recorded or refused. Sending it again could bring back a run that was erased. */
export function awaitRecorded(core: QueuedWorkCore, start: Start): Promise<void> {
  return awaitReducers(core, `recorded run ${start.id}`, async () => !(await isStartQueued(core, start)));
}

/** The runs that are first in their conversation's line and have yet to hear so. Those that would join or skip are not listed. */
export async function runsGivenTurn(core: QueuedWorkCore): Promise<string[]> {
  const { journal, queues } = requireBroker(core, 'erasure').broker;
  await currentIndex(core);
  const { sequence } = readCursor((await core.index.cursor?.()) ?? '');
  await awaitReducers(
    core,
    'relayed the latest entries',
    async () => (await journal.hasHandedOn?.(sequence)) ?? true,
  );

  const ids: string[] = [];
  const turns = settleKey({ runId: '*', effectId: CONVERSATION, attempt: 1 });
  for await (const { body } of queues.find('reducer.inputs', turns)) {
    const target = targetOfReducerJob(body);
    if (target) ids.push(target.runId);
  }
  return ids;
}

async function awaitReducers(
  { clock }: QueuedWorkCore,
  deed: string,
  isDone: () => Promise<boolean>,
): Promise<void> {
  for (let pauseMs = FIRST_PAUSE_MS; !(await isDone()); pauseMs *= 2) {
    if (pauseMs > PATIENCE_MS)
      throw new Unavailable(`No reducer has ${deed} yet, so nothing was erased. Try again.`);
    await sleep(clock, pauseMs, new AbortController().signal);
  }
}
