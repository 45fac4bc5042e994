import { once } from 'node:events';
import { expect, test, vi } from 'vitest';
import { openStore } from '../core.fixture.ts';

const NEVER = new AbortController().signal;
const DONE = { ok: true, value: 'done' };
const attemptOf = (runId) => ({ runId, effectId: 't1', attempt: 1 });

test('a call that is handed back while it waits for its last try keeps that try', async () => {
  const { process } = openStore();
  const { crashGuard } = process();
  for (const id of ['culprit', 'bystander', 'culprit', 'bystander'])
    await crashGuard.restart(attemptOf(id), NEVER, async () => DONE);

  const stopping = new AbortController();
  const lasting = vi.fn(() => once(stopping.signal, 'abort'));
  const tries = ['culprit', 'bystander'].map((id) =>
    crashGuard.restart(attemptOf(id), stopping.signal, lasting),
  );
  await expect.poll(() => lasting).toHaveBeenCalled();
  stopping.abort();
  await Promise.allSettled(tries);

  const again = (id) => process().crashGuard.restart(attemptOf(id), NEVER, async () => DONE);
  expect([(await again('culprit')).error.code, await again('bystander')]).toEqual(['WORKER_LOST', DONE]);
});
