import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { call, row } from '../../../libs/machines/workflow/src/graphs.fixture.ts';
import { CheckpointServer, saying } from '../../../libs/tools/mcp/src/server.fixture.ts';
import { ONE_HOST, useWorld } from '../world.fixture.ts';

const state = new CheckpointServer();
beforeAll(() => state.start());
afterAll(() => state.stop());
afterEach(() => void (state.around = (put) => put()));
const world = useWorld(ONE_HOST, () => ({ mcp: { state: { url: state.url } } }));

const step = (tag) => call(tag, { writes: 'log', writes_mode: 'append' });
const saved = (graph, policy = {}) => ({
  checkpoint: { server: 'state', key: 'run/{run_id}', ...policy },
  ...graph,
});
const steps = (tags, policy?) => saved(row(...[...tags].map(step)), policy);
const run = async (graph, input?) => world.end(await world.flow(graph, input));
const seqs = ({ id }) => state.lineages.get(`run/${id}`).map(({ seq }) => seq);
const ABC = ['did a', 'did b', 'did c'];
const REFUSED = { workflow_status: 'halted', halt_status: 'refused' };

test('each superstep writes an envelope whose cursor is the next node', async () => {
  const done = await run(steps('abc'));
  expect(seqs(done)).toEqual([1, 2, 3]);
  expect(state.lineages.get(`run/${done.id}`)[1]).toEqual({
    v: 1,
    seq: 2,
    workflow_hash: expect.stringMatching(/^[0-9a-f]{64}$/),
    state: {
      cursor: 'n2',
      blackboard: { log: ['did a', 'did b'] },
      budget: { steps: 2, tokens: 0 },
      visits: { n0: 1, n1: 1 },
    },
    ts_ms: expect.any(Number),
    run_id: done.id,
  });
});

test('every thins the writes, but a wait and a halt always have one', async () => {
  const pause = { kind: 'wait', on_uri: 'app://never', timeout_ms: 1, edges: { timeout: 'n2' } };
  expect(seqs(await run(saved(row(step('a'), pause, ...[...'bcd'].map(step)), { every: 3 })))).toEqual([
    1, 3, 5,
  ]);
});

test('a resume goes on from the latest envelope, on the same key, and repeats no node', async () => {
  const graph = steps('abc', { key: 'nightly' });
  const release = world.hold('b');
  const first = await world.flow(graph);
  await expect.poll(() => world.tags).toEqual(['a', 'b']);
  await world.pawl.runs.cancel(first.id);
  release();

  expect((await run(graph, { resume: 'state:nightly' })).output).toMatchObject({ result: ABC, steps: 4 });
  expect(world.tags).toEqual(['a', 'b', 'b', 'c']);
  expect(state.lineages.get('nightly').map(({ seq }) => seq)).toEqual([1, 2, 3]);
});

test('a resume at a seq begins a new lineage, with the board as it was edited', async () => {
  const first = await run(steps('abc'));
  state.lineages.get(`run/${first.id}`)[0].state.blackboard.log = ['edited'];
  const fork = await run(steps('abc'), { resume: `state:run/${first.id}@1` });
  expect(fork.output.result).toEqual(['edited', 'did b', 'did c']);
  expect([seqs(first), seqs(fork)]).toEqual([
    [1, 2, 3],
    [2, 3],
  ]);
});

test("another graph's checkpoint is refused, unless it is forced", async () => {
  const resume = `state:run/${(await run(steps('abc'))).id}@2`;
  expect((await run(steps('abx'), { resume })).output).toMatchObject({
    ...REFUSED,
    reason: expect.stringContaining('another graph'),
  });
  expect(world.tags).not.toContain('x');
  const forced = await run(steps('abx'), { resume, resumeForce: true });
  expect(forced.output).toMatchObject({ result: ['did a', 'did b', 'did x'], steps: 4 });
  expect((await run(steps('a'), { resume, resumeForce: true })).output.reason).toContain('no node "n2"');
});

test.each([
  ['state:absent', 'Nothing is stored at absent.'],
  ['other:key', 'No tool named other:state.get'],
])('resuming %s is refused', async (resume, why) => {
  expect((await run(steps('a'), { resume })).output).toMatchObject({
    ...REFUSED,
    reason: expect.stringContaining(why),
  });
});

test('the steps and tokens that were spent stay spent', async () => {
  const agentRef = await world.agent({}, [{ text: '{"n":1}' }]);
  const ask = { kind: 'infer', agentRef, prompt: 'Count.', schema: { n: 'number' }, writes: 'n' };
  const graph = saved(row(ask, step('a'), step('b')));
  const first = await run(graph);
  const { tokens } = first.output;
  expect(tokens).toBeGreaterThan(0);

  const resume = `state:run/${first.id}@1`;
  const exhausted = (by) => ({ workflow_status: 'exhausted', reason: expect.stringMatching(by), tokens });
  expect((await run(graph, { resume, maxTokens: tokens })).output).toMatchObject(exhausted(/^tokens/));
  expect((await run(graph, { resume, maxSteps: 2 })).output).toMatchObject(exhausted(/^steps/));
  expect(world.tags).toEqual(['a', 'b', 'a']);
});

test.each([
  ['is behind', 'abc', {}],
  ['is level', 'a', {}],
  ['is refused with an error', 'abc', { isError: true }],
])('a second writer to a key that %s crashes, whatever on_error says', async (key, tags, marks) => {
  await run(steps(tags, { key }));
  state.around = (put) => ({ ...put(), ...marks });
  expect((await run(steps('xy', { key, on_error: 'continue' }))).output).toMatchObject({
    workflow_status: 'crashed',
    reason: expect.stringContaining('another run writes to that key'),
  });
  expect(world.tags).not.toContain('y');
});

test('a write whose answer was lost is not mistaken for a second writer', async () => {
  state.around = async (put) => {
    state.around = (again) => again();
    put();
    await state.stop();
    await state.start();
    return new Promise(() => undefined);
  };
  const done = await run(steps('abc'));
  expect(done.output.result).toEqual(ABC);
  expect(seqs(done)).toEqual([1, 2, 3]);
  expect(await world.events(done, 'call.deferred')).not.toEqual([]);
});

test('on_error decides what a failed write does to the run', async () => {
  state.around = () => saying('The disk is full.', { isError: true });
  const carried = await run(steps('abc'));
  expect(carried).toMatchObject({
    output: { result: ABC },
    warnings: [expect.stringContaining('checkpoint')],
  });
  expect((await world.events(carried, 'workflow.checkpointed'))[0].error.message).toBe('The disk is full.');

  expect((await run(steps('xy', { on_error: 'halt' }))).output).toMatchObject({
    workflow_status: 'crashed',
    reason: expect.stringContaining('The disk is full.'),
  });
  expect(world.tags).not.toContain('y');
});
