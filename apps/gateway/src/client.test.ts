import { PawlClient, ResponseError } from '@pawl/client';
import { LIMITS } from '@pawl/kernel';
import { expect, test } from 'vitest';
import { echo, listeners, refund, serve, spec } from './gateway.fixture.ts';

async function connect(options, clientOptions) {
  const gateway = await serve(options);
  return { ...gateway, pawl: new PawlClient({ url: gateway.url, ...clientOptions }) };
}

async function collect(events, into = []) {
  for await (const event of events) into.push(event);
  return into;
}

test('the client publishes an agent and runs it to its answer', async () => {
  const { pawl } = await connect();
  expect(await pawl.publish(spec('scribe'))).toMatchObject({ ref: 'scribe', version: 1 });
  expect(await pawl.capabilities()).toContainEqual(expect.objectContaining({ name: 'shop:refund' }));

  const run = await pawl.run({ type: 'agent:run', input: { agentRef: 'scribe', prompt: 'Hi.' } });
  expect(run).toMatchObject({ status: 'completed', output: { text: 'Hi.' } });
  expect(await pawl.runs.get(run.id)).toEqual(run);
  const since = new Date(run.createdAt);
  expect((await pawl.runs.list({ ref: 'scribe@1', since, code: undefined })).items).toMatchObject([
    { id: run.id },
  ]);
});

test('a failed run is a result, and a refusal is an error with its code and status', async () => {
  const { pawl } = await connect();
  expect((await pawl.run(refund('r1', { agentRef: 'nobody' }))).error.code).toBe('AGENT_SPEC_ERROR');
  const conflict = pawl.run(refund('r1'));
  await expect(conflict).rejects.toBeInstanceOf(ResponseError);
  await expect(conflict).rejects.toMatchObject({ code: 'RUN_ID_CONFLICT', status: 409 });
  await expect(pawl.run(echo('a'.repeat(LIMITS.valueBytes)))).rejects.toMatchObject({
    code: 'BODY_TOO_LARGE',
  });
});

test('an id is never read as part of the URL', async () => {
  const { pawl, park } = await connect();
  await park(refund('r1'));
  for (const id of ['r1/events', 'r1?wait=0', 'r1#', '../runs/r1']) {
    await expect(pawl.runs.wait(id)).rejects.toMatchObject({ code: 'RUN_NOT_FOUND' });
  }
  await expect(collect(pawl.runs.watch('r1#'))).rejects.toMatchObject({ code: 'RUN_NOT_FOUND' });
  await expect(pawl.runs.events('.')).rejects.toMatchObject({ code: 'INVALID_INPUT' });
});

test('the client works on tasks, and cancels runs', async () => {
  const { pawl, park } = await connect();
  const [first, second] = await park(refund('r1', { calls: 2 }), 2);
  expect((await pawl.tasks.list({ runId: 'r1', limit: 1 })).items).toEqual([await pawl.tasks.get(first.id)]);
  expect((await pawl.tasks.claim(first.id)).claimedBy).toBe('local');
  expect(await pawl.tasks.release(first.id)).toEqual(first);
  expect((await pawl.tasks.approve(first.id)).verdict).toBe('approved');
  expect((await pawl.tasks.reject(second.id, { comment: 'No.' })).verdict).toBe('rejected');
  expect((await pawl.runs.wait('r1')).error.message).toMatch(/No\.$/);

  await pawl.runs.start(refund('r2'));
  expect((await pawl.runs.cancel('r2')).status).toBe('cancelled');
});

test('a watch starts after a given event, and ends at once when none is left', async () => {
  const { pawl } = await connect();
  const { id } = await pawl.run(echo('é'.repeat(200_000)));
  const events = await pawl.runs.events(id);
  expect(await collect(pawl.runs.watch(id, { after: 1 }))).toEqual(events.slice(1));
  expect(await collect(pawl.runs.watch(id, { after: events.length }))).toEqual([]);
});

test('a signal or a break ends the waiting, and leaves the run alone', async () => {
  const { pawl, core, park } = await connect();
  await park(refund('r1'));
  const topics = listeners(core);
  const enough = new AbortController();
  const { signal } = enough;
  const outcomes = Promise.allSettled([
    pawl.run(refund('r1'), { signal }),
    pawl.runs.wait('r1', { signal }),
    collect(pawl.runs.watch('r1', { signal })),
  ]);
  await expect.poll(() => topics.toSorted()).toEqual(['changed.r1', 'ended.r1', 'ended.r1']);
  enough.abort('Enough.');
  expect(await outcomes).toEqual(Array(3).fill({ status: 'rejected', reason: 'Enough.' }));

  for await (const event of pawl.runs.watch('r1')) if (event.type === 'task.opened') break;
  await expect.poll(() => topics).toEqual([]);
  expect((await pawl.runs.get('r1')).status).toBe('waiting');
});

test('a run, a wait and a watch ride out a restart, with one run and every event once', async () => {
  const { pawl, core, dir, port, log, stop } = await connect();
  const topics = listeners(core);
  const running = pawl.run(refund(undefined));
  await expect.poll(async () => (await pawl.tasks.list()).items).toHaveLength(1);
  const [task] = (await pawl.tasks.list()).items;
  const seen = [];
  const watching = collect(pawl.runs.watch(task.runId), seen);
  const waiting = pawl.runs.wait(task.runId);
  await expect.poll(() => seen.at(-1)?.type).toBe('task.opened');
  await expect.poll(() => topics.filter((topic) => topic.startsWith('ended.'))).toHaveLength(2);

  await stop();
  await serve({ dir, port });
  await pawl.tasks.approve(task.id);
  expect(await running).toMatchObject({ id: task.runId, status: 'completed' });
  expect(await waiting).toEqual(await running);
  expect(await watching).toEqual(await pawl.runs.events(task.runId));
  expect((await pawl.runs.list()).items).toHaveLength(1);
  expect(log.error).not.toHaveBeenCalled();
});

test('a wait and a watch give up on a gateway that stays away', async () => {
  const { pawl, url, stop } = await connect({}, { reconnectSeconds: 0.3 });
  await pawl.runs.start(refund('r1'));
  const outcomes = Promise.allSettled([pawl.runs.wait('r1'), collect(pawl.runs.watch('r1'))]);
  await stop();
  const reason = { code: 'UNAVAILABLE', message: expect.stringContaining(url) };
  expect(await outcomes).toMatchObject([{ reason }, { reason }]);
});

test('a wait outlasts the queue of a start that no reducer has recorded', async () => {
  const { pawl, dir, port, stop } = await connect({ reducer: false });
  const { id } = await pawl.runs.start(echo('Hi.'));
  const waiting = pawl.runs.wait(id);
  await expect(pawl.runs.get(id)).rejects.toMatchObject({ code: 'RUN_NOT_FOUND' });
  await stop();
  await serve({ dir, port });
  expect((await waiting).output).toEqual({ text: 'Hi.' });
});
