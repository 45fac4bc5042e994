import { Unavailable } from '@pawl/ports';
import { decodeIntake, decodeReducerJob } from '@pawl/protocol';
import type { Core, RunToErase } from '@pawl/runtime';
import { rootIdOf } from './erased-runs.ts';
import { ifReadable } from './messages.ts';

/**
 * Throws `Unavailable` while a reducer has yet to acknowledge a start from NATS or a fork that makes one of these runs,
 * or a fork that copies one. Delivered again, it would bring back what was erased.
 */
export async function assertNoRequestFor(
  core: Pick<Core, 'broker' | 'values' | 'callers'>,
  runs: readonly RunToErase[],
): Promise<void> {
  const ids = new Set(runs.map(({ id }) => id));
  if (ids.size === 0) return;
  for await (const id of requestedIds(core))
    if (ids.has(id)) throw new Unavailable(`The reducers have yet to finish a request about run ${id}.`);
}

async function* requestedIds({
  broker,
  values,
  callers,
}: Pick<Core, 'broker' | 'values' | 'callers'>): AsyncGenerator<string> {
  for await (const { body } of broker.queues.find('reducer.inputs', 'receipt.*')) {
    const job = await ifReadable(() => decodeReducerJob(values, body));
    if (job?.input.type === 'fork') yield* [job.runId, rootIdOf(job.input.fork.runId)];
  }
  for await (const message of callers?.before({ sequence: Number.MAX_SAFE_INTEGER }) ?? []) {
    const request = await ifReadable(() => decodeIntake(message));
    if (request?.verb === 'start') yield request.id;
  }
}
