import { expect, test } from 'vitest';
import { from, row } from '../../../machines/workflow/src/graphs.fixture.ts';
import { agent, secondsAfterStart, start } from './agents.fixture.ts';

const HOUR = 3_600_000;
const ASK = { kind: 'human', payload: from('version'), timeout_ms: HOUR, writes: 'verdict' };
const LISTEN = { kind: 'wait', on_uri: 'builds://green', timeout_ms: HOUR, writes: 'build' };
const published = (graph) => ({ file: 'release.json', source: JSON.stringify(graph) });
const RELEASE = { workflowRef: 'release', board: { version: '2.1' } };

test('a published workflow waits for a reply, and then for a signal', async () => {
  const { pawl } = await start({}, [], { definitions: [published(row(ASK, LISTEN))] });
  const run = await pawl.run(RELEASE);
  const [question] = await pawl.tasks(run.id);
  expect(question).toMatchObject({ kind: 'input', payload: '2.1' });
  expect(await pawl.signal({ uri: 'builds://green' })).toEqual([]);

  expect((await pawl.reply(question.id, { value: 'ship' })).waitingOn.resources).toEqual(['builds://green']);
  expect(await pawl.signal({ uri: 'builds://green', value: 7 })).toMatchObject([
    { id: run.id, status: 'completed', output: { result: 7 } },
  ]);
});

test('a signal that children hear gives their root, once', async () => {
  const { pawl } = await start({}, []);
  const child = { kind: 'subgraph', async: true, graph: row(LISTEN), writes: 'all', writes_mode: 'append' };
  const join = { kind: 'join', handles: from('all'), timeout_ms: HOUR, writes: 'out' };
  const { id } = await pawl.run({ workflow: row(child, child, join) });
  expect(await pawl.signal({ uri: 'builds://green', value: 7 })).toMatchObject([
    { id, output: { result: [7, 7] } },
  ]);
});

test.each([ASK, LISTEN])('the clock moves a $kind node past its timeout', async (node) => {
  const { pawl } = await start({}, []);
  const { id } = await pawl.run({ workflow: row(node), board: RELEASE.board });
  await pawl.clock.advance({ minutes: 59 });
  expect((await pawl.get(id)).status).toBe('waiting');

  await pawl.clock.advance({ days: 1 });
  const { output, endedAt } = await pawl.get(id);
  expect([output.halt_status, secondsAfterStart(endedAt)]).toEqual(['deadline', 3600]);
});

test("an infer node asks under the workflow's name, and an agent node under its agent's", async () => {
  const graph = row(
    { kind: 'infer', prompt: 'Rate it.', schema: { risk: 'number' }, writes: 'rating' },
    { kind: 'agent', instruction: 'Write the notes.', reads: ['rating'], writes: 'notes' },
  );
  const { pawl, model } = await start(
    {},
    { release: [{ text: '{"risk":2}' }], writer: [{ text: 'Low risk.' }] },
    { definitions: [published(graph), agent('writer')], workflows: { agentRef: 'writer' } },
  );
  expect((await pawl.run(RELEASE)).output.result).toBe('Low risk.');
  expect(model.requests[1].messages[0].text).toContain('{"rating":{"risk":2}}');
});
