import { decide } from '@pawl/kernel';
import { decodeReceipt, encodeInboxJob } from '@pawl/protocol';
import { expect, onTestFinished, test, vi } from 'vitest';
import { openStore, spec, start } from '../../../runtime/src/core.fixture.ts';
import { MACHINES } from '../../../runtime/src/runs/machines.ts';
import { Reducer } from '../../reducer/src/reducer.ts';
import { Inbox } from './inbox.ts';

const TASK = 't1c1g1';

/** A run that waits for an approval, and a job that acts on it. Time stands still until `expire`. */
async function awaitingApproval(action) {
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => void vi.useRealTimers());
  const store = openStore();
  const core = store.process();
  const gated = spec('subAgents: [a]\napprovalNamespaces: [agent]\napprovalMode: before');
  await core.definitions.publish(gated, { reactivate: true });
  await new Reducer(core).starts.start(start('r'));
  const value = { text: '', calls: [{ name: 'agent:a', args: { prompt: 'Go.' } }], finishReason: 'stop' };
  await core.runs.apply('r', { type: 'settle', effectId: 't1', attempt: 1, outcome: { ok: true, value } });

  const expiresAt = Date.now() + 5000;
  const command = { runId: 'r', effectId: TASK, action, by: 'ana', replyTo: 'receipt.1', expiresAt };
  const body = await encodeInboxJob(core.values, command);
  return {
    store,
    core,
    deliver: (deliveries) => new Inbox(store.process()).handle({ body, deliveries }),
    expire: () => vi.setSystemTime(expiresAt + 1),
    pending: async () => (await core.runs.load('r')).pending.map(({ id }) => id),
  };
}

test('an append that timed out cannot land after its action has expired and left the queue', async () => {
  const { store, deliver, expire, pending } = await awaitingApproval('approve');
  const commit = vi.spyOn(store.broker.journal, 'commit').mockRejectedValueOnce(new Error('timeout'));
  await expect(deliver(1)).rejects.toThrow('timeout');
  expire();
  await deliver(2);

  // A NATS node that was frozen passes the append on. Its sender was told that nothing had changed.
  const [log, head, entry] = commit.mock.calls[0];
  expect(await store.broker.journal.commit(log, head, entry, [])).toBeUndefined();
  expect(await pending()).toEqual([TASK]);
});

test('a fork repeats the rejection that ended its run, however long ago that was', async () => {
  const { core, deliver, expire } = await awaitingApproval('reject');
  const before = await core.runs.load('r');
  await deliver(1);
  expire();

  const redo = (await core.runs.entries('r')).at(-1).input;
  const fork = { type: 'fork', start: start('f'), asOf: before.createdAt, prelude: [], redo, at: Date.now() };
  expect(decide(MACHINES, before, fork).at(-1)).toMatchObject({
    data: { error: { code: 'AGENT_REJECTED' } },
  });
});

test('an approval that is delivered again is confirmed again, and not refused as too late', async () => {
  const { store, deliver } = await awaitingApproval('approve');
  const receipts = [];
  store.broker.listen('receipt.1', (body) => receipts.push(decodeReceipt(body).refusal));
  await deliver(1);
  await deliver(2);
  expect(receipts).toEqual([undefined, undefined]);
});

test('of two equal approvals in the same millisecond, the second is refused', async () => {
  const { core } = await awaitingApproval('approve');
  core.inbox.connect(new Inbox(core));
  const approve = () => core.inbox.ask({ runId: 'r', effectId: TASK, action: 'approve', by: 'ana' });
  await approve();
  await expect(approve()).rejects.toMatchObject({ code: 'TASK_CLOSED' });
});
