import { ProgressApi } from '@pawl/runtime';
import { expect, test, vi } from 'vitest';
import { listeners, serve, spec } from '../gateway.fixture.ts';

/** Follows a run with a clock that never polls, so every read answers a signal. */
function follow(core, id) {
  const load = vi.fn((member) => core.runs.load(member));
  const clock = { now: () => 0, after: () => () => undefined };
  const progress = new ProgressApi({ store: core.store, clock, runs: { load } });
  const seen = [];
  const ended = (async () => {
    for await (const now of progress.follow(id, new AbortController().signal)) seen.push(now);
  })();
  return { load, seen, ended };
}

test('the steps of a run cost its follower no reads', async () => {
  const { core, post } = await serve();
  const step = { kind: 'tool', server: 'shop', tool: 'refund', args: {} };
  const steps = Array.from({ length: 40 }, (_, n) => [`s${n}`, { ...step, edges: { ok: `s${n + 1}` } }]);
  const nodes = { ...Object.fromEntries(steps), s40: { kind: 'halt', status: 'completed' } };
  await post('/v1/definitions', { file: 'long.json', source: JSON.stringify({ start: 's0', nodes }) });
  const { load, seen, ended } = follow(core, 'r1');

  await post('/v1/runs', { id: 'r1', type: 'workflow:run', input: { workflowRef: 'long' } });
  await ended;

  expect(seen.at(-1).run.status).toBe('completed');
  // It reads before the start, at the start and at the end. A step may be signalled while it reads the start.
  expect(load.mock.calls.length).toBeLessThanOrEqual(4);
});

test('a follower hears of the tasks of each child, and does not read the other children again', async () => {
  const children = 4;
  const { core, post, park } = await serve();
  await post('/v1/definitions', spec('clerks', 'subAgents: [clerk]\nparallelToolCalls: true'));
  const topics = listeners(core);
  const { load, seen, ended } = follow(core, 'r1');
  const start = { id: 'r1', type: 'agent:run', input: { agentRef: 'clerks', prompt: String(children) } };
  await park(start, children * children);
  await expect.poll(() => seen.at(-1)?.tasks.length).toBe(children * children);

  load.mockClear();
  const [first] = seen.at(-1).tasks;
  await post(`/v1/tasks/${first.id}/approve`, {});
  await expect.poll(() => seen.at(-1).tasks.length).toBe(children * children - 1);
  expect(new Set(load.mock.calls.flat())).toEqual(new Set(['r1', first.runId]));

  await post('/v1/runs/r1/cancel', {});
  await ended;
  expect(topics).toEqual([]);
});
