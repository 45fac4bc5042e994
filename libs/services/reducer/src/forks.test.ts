import { expect, test } from 'vitest';
import { openStore } from '../../../runtime/src/core.fixture.ts';
import { Forks } from './forks.ts';
import { Reducer } from './reducer.ts';

const PAYOUT = {
  start: 'pay',
  nodes: {
    pay: { kind: 'tool', server: 'pay', tool: 'send', args: {}, edges: { ok: 'end', error: 'end' } },
    end: { kind: 'halt', status: 'completed' },
  },
};

test("an admin's fork of a caller's start that was refused is refused again", async () => {
  const core = openStore().process();
  await core.registry.register('pay', [{ name: 'pay:send', description: '', schema: {} }]);
  const reducer = new Reducer(core);
  const start = {
    id: 'r',
    type: 'workflow:run',
    input: { workflow: PAYOUT },
    startedBy: 'shop',
    confined: true,
  };
  const { run } = await reducer.starts.start(start);
  const plan = await new Forks(core).plan('f', { runId: 'r', seq: 1, by: 'root' });
  const { run: fork } = await reducer.starts.start(plan.start);
  expect([run, fork].map(({ end }) => end?.data.error.code)).toEqual([
    'TOOL_NOT_ALLOWED',
    'TOOL_NOT_ALLOWED',
  ]);
});
