import { readFileSync } from 'node:fs';
import { connect, headers } from 'nats';
import protobuf from 'protobufjs';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { calling, DONE, hanging, pay, useWorld } from '../world.fixture.ts';

describe('a caller with only the `nats` package', () => {
  const world = useWorld('mesh');
  let nats;
  let streams;
  beforeAll(async () => {
    nats = await connect({ servers: world.nats.url });
    ({ streams } = await nats.jetstreamManager());
  });
  afterAll(() => nats.close());

  const publish = (subject, body, options?) =>
    nats.jetstream().publish(subject, body instanceof Uint8Array ? body : JSON.stringify(body), options);

  function hear(subject) {
    const heard = [];
    nats.subscribe(subject, { callback: (_, message) => heard.push(message.json()) });
    return heard;
  }

  /** What a late reader finds. */
  async function kept(subject) {
    const read = () => streams.getMessage('PAWL_RESULTS', { last_by_subj: subject });
    await expect.poll(read).toBeDefined();
    return read();
  }
  const result = async (subject) => (await kept(subject)).json();

  test('gets progress and the final run, with its flat inputs and context used', async () => {
    const fields = { allowedToolNamespaces: ['pay'], approvalNamespaces: ['pay'] };
    const agentRef = await world.agent(fields, [calling(pay('a')), DONE], 'Speak ${language}.');
    const [events, results] = [hear('agent.event.r1'), hear('agent.result.r1')];
    await publish('agent.run', {
      id: 'r1',
      agentRef,
      prompt: 'Go.',
      language: 'Welsh',
      context: { tenant: 't1' },
    });
    await world.pawl.tasks.approve((await world.tasks({ id: 'r1' }))[0].id);

    await expect.poll(() => results).toEqual([await world.end({ id: 'r1' })]);
    expect(await result('agent.result.r1')).toEqual(results[0]);
    expect(events.map(({ type }) => type)).toEqual(expect.arrayContaining(['agent.turn', 'task.opened']));
    const pieces = events.filter(({ type }) => type === 'agent.text').map(({ data }) => data);
    expect(pieces[0]).toMatchObject({ attempt: 1, offset: 0 });
    expect(pieces.map(({ text }) => text).join('')).toBe(DONE.text);
    expect([world.requests(agentRef)[0].system, world.calls[0].context]).toEqual([
      'Speak Welsh.',
      { tenant: 't1' },
    ]);
  });

  test('finds a run without an id by the acknowledgement', async () => {
    const { stream, seq } = await publish('agent.run', {
      agentRef: await world.agent({}, [DONE]),
      prompt: 'Go.',
    });
    expect(await result(`agent.result.${stream}-${seq}`)).toMatchObject({ output: { text: 'Done.' } });
  });

  test('gets a completion from ai.generate', async () => {
    await publish('ai.generate', { id: 'g1', agentRef: await world.agent({}, [DONE]), prompt: 'Go.' });
    expect(await result('ai.result.g1')).toMatchObject({ type: 'ai:generate', output: { text: 'Done.' } });
  });

  test('hears the result again for the same start, and a refusal for another, which leaves the first', async () => {
    const start = { id: 'r2', agentRef: await world.agent({}, [DONE]), prompt: 'Go.' };
    const results = hear('agent.result.r2');
    for (const [index, body] of [
      start,
      start,
      { ...start, prompt: 'Stop.' },
      { ...start, prompt: '' },
    ].entries()) {
      await publish('agent.run', body);
      await expect.poll(() => results).toHaveLength(index + 1);
    }

    expect(results.map(({ status, error }) => error?.code ?? status)).toEqual([
      'completed',
      'completed',
      'RUN_ID_CONFLICT',
      'INVALID_INPUT',
    ]);
    expect(await result('agent.result.r2')).toEqual(results[0]);
    expect(world.requests(start.agentRef)).toHaveLength(1);
  });

  test('gets a failed result for a malformed start, and may then use the id', async () => {
    const agentRef = await world.agent({}, [DONE]);
    await publish('agent.run', { id: 'r3', agentRef });
    expect((await result('agent.result.r3')).error).toEqual({
      code: 'INVALID_INPUT',
      message: 'input.prompt is required.',
    });

    await publish('agent.run', { id: 'r3', agentRef, prompt: 'Go.' });
    await expect.poll(() => result('agent.result.r3')).toMatchObject({ status: 'completed' });
  });

  test('is refused a start that nests too deep', async () => {
    const body = `{"id":"deep","agentRef":"a","prompt":"Go.","x":${'['.repeat(100_000)}${']'.repeat(100_000)}}`;
    await publish('agent.run', Buffer.from(body));
    expect((await result('agent.result.deep')).error.message).toBe(
      'The request nests deeper than 64 levels.',
    );
  });

  test.each([
    ['text that is not JSON', 'agent.run', 'hello', 'as JSON'],
    ['an id that is not a token', 'agent.run', '{"id":"a.>"}', 'The id must be'],
    ['a cancel for no run', 'agent.cancel', '{"id":"ghost"}', 'There is no run ghost'],
    ['a message of the largest size', 'agent.run', 'x'.repeat(1024 * 1024), 'as JSON'],
  ])('%s becomes a dead letter, with its reason', async (_, subject, body, reason) => {
    const count = async () => (await streams.info('PAWL_DEAD_LETTERS')).state.messages;
    const before = await count();
    await nats.request(subject, body);

    await expect.poll(count).toBe(before + 1);
    expect((await streams.getMessage('PAWL_DEAD_LETTERS', { seq: before + 1 })).string()).toContain(reason);
    await expect.poll(async () => (await streams.info('PAWL_INTAKE')).state.messages).toBe(0);
  });

  test('can cancel a run in the same breath as starting it', async () => {
    const agentRef = await world.agent({}, hanging);
    const ids = Array.from({ length: 10 }, (_, n) => `hasty${n}`);
    await Promise.all(
      ids.flatMap((id) => [
        publish('agent.run', { id, agentRef, prompt: 'Go.' }),
        publish('agent.cancel', { id }),
      ]),
    );
    for (const id of ids) expect((await result(`agent.result.${id}`)).status).toBe('cancelled');
  });

  test("a named caller has its own subjects, and cannot touch another's runs or conversations", async () => {
    const start = { agentRef: await world.agent({}, hanging), prompt: 'Go.', conversationId: 'private' };
    await publish('agent.run.billing', { ...start, id: 'b1' });
    await publish('agent.cancel.sales', { id: 'b1' });
    await publish('agent.run.sales', { ...start, id: 's1' });

    expect((await result('agent.result.sales.s1')).error.code).toBe('FORBIDDEN');
    await expect.poll(async () => (await streams.info('PAWL_INTAKE')).state.messages).toBe(0);
    expect((await world.pawl.runs.get('b1')).endedAt).toBeUndefined();
    await publish('agent.cancel.billing', { id: 'b1' });
    expect(await result('agent.result.billing.b1')).toMatchObject({
      status: 'cancelled',
      startedBy: 'billing',
    });
  });

  test('may speak protobuf, with nothing but the files in proto/', async () => {
    const root = new protobuf.Root();
    for (const file of ['value', 'caller'])
      protobuf.parse(readFileSync(`proto/pawl/v1/${file}.proto`, 'utf8'), root);
    const agentRef = await world.agent({}, [DONE], 'Speak ${language}.');
    const start = { id: 'p1', agentRef, prompt: 'Go.', inputsJson: Buffer.from('{"language":"Welsh"}') };
    const sent = headers();
    sent.set('Content-Type', 'application/protobuf');
    await publish('agent.run', root.lookupType('StartRequest').encode(start).finish(), { headers: sent });

    const run = root.lookupType('RunResult').decode((await kept('agent.result.p1')).data);
    expect([run.status, Number(run.usage.inputTokens), Buffer.from(run.outputJson).toString()]).toEqual([
      'completed',
      10,
      '{"text":"Done."}',
    ]);
  });

  test("gets the run's tenant with its result, as JSON and as protobuf", async () => {
    const root = new protobuf.Root();
    for (const file of ['value', 'caller'])
      protobuf.parse(readFileSync(`proto/pawl/v1/${file}.proto`, 'utf8'), root);
    const start = { agentRef: await world.agent({}, [DONE]), prompt: 'Go.' };
    const context = { tenant: 'acme', note: 'No search key.' };
    await publish('agent.run', { ...start, id: 'json-tenant', context });
    const sent = headers();
    sent.set('Content-Type', 'application/protobuf');
    const request = { ...start, id: 'proto-tenant', contextJson: Buffer.from(JSON.stringify(context)) };
    await publish('agent.run', root.lookupType('StartRequest').encode(request).finish(), { headers: sent });

    const decoded = root.lookupType('RunResult').decode((await kept('agent.result.proto-tenant')).data);
    expect((await result('agent.result.json-tenant')).context).toEqual({ tenant: 'acme' });
    expect(decoded.context).toEqual({ tenant: 'acme' });
  });

  test('answers a question, joins and is skipped, and gets each result under its own id', async () => {
    const root = new protobuf.Root();
    for (const file of ['value', 'caller'])
      protobuf.parse(readFileSync(`proto/pawl/v1/${file}.proto`, 'utf8'), root);
    const fields = { askUser: true, allowedToolNamespaces: ['pay'], approvalNamespaces: ['pay'] };
    const script = [calling({ name: 'pawl__ask', args: { question: 'How much?' } }), calling(pay('a')), DONE];
    const start = { agentRef: await world.agent(fields, script), prompt: 'Go.', conversationId: 'busy' };
    const events = hear('agent.event.shop.busy');
    const heard = (type) =>
      expect.poll(() => events.filter((event) => event.type === type).map(({ data }) => data));
    await publish('agent.run.shop', { ...start, id: 'busy', whenBusy: '' });
    await heard('task.opened').toMatchObject([
      { question: { toStarter: true, payload: { title: 'How much?' } } },
    ]);
    await publish('agent.run.shop', { ...start, id: 'answer', prompt: 'Five.' });
    await heard('task.opened').toHaveLength(2);

    await publish('agent.run.shop', { ...start, id: 'joiner', whenBusy: 'join' });
    const sent = headers();
    sent.set('Content-Type', 'application/protobuf');
    const repeat = root.lookupType('StartRequest').encode({ ...start, id: 'repeat', whenBusy: 'skip' });
    await publish('agent.run.shop', repeat.finish(), { headers: sent });
    await heard('message.skipped').toMatchObject([{ runId: 'repeat' }]);
    await world.pawl.tasks.approve((await world.tasks({ id: 'busy' }))[0].id);

    for (const id of ['answer', 'joiner'])
      expect(await result(`agent.result.shop.${id}`)).toMatchObject({ id, answeredBy: 'busy', output: DONE });
    const skipped = root.lookupType('RunResult').decode((await kept('agent.result.shop.repeat')).data);
    expect([skipped.id, skipped.answeredBy, skipped.status]).toEqual(['repeat', 'busy', 'completed']);

    await publish('agent.run', { ...start, id: 'barger', whenBusy: 'barge' });
    expect((await result('agent.result.barger')).error.message).toMatch(/whenBusy must be one of/);
  });

  test('gets a reference in place of an output that no message can hold', async () => {
    const text = 'long '.repeat(300_000);
    await publish('agent.run', { id: 'big', agentRef: await world.agent({}, [{ text }]), prompt: 'Go.' });

    const run = await result('agent.result.big');
    expect([run.status, run.output, typeof run.outputRef]).toEqual(['completed', undefined, 'string']);
    expect((await world.pawl.runs.get('big')).output.text === text).toBe(true);
  });

  test('a burst of one conversation keeps its order across three reducers', async () => {
    const config = { slots: { reducer: 2, model: 8, tool: 8 } };
    await world.stop(['reducer']);
    for (const key of ['', '2', '3']) await world.start(['reducer'], { key, config });
    const agentRef = await world.agent({}, [DONE]);
    const prompts = Array.from({ length: 30 }, (_, n) => `m${n}`);
    await Promise.all(
      prompts.map((prompt) =>
        publish('agent.run', { id: prompt, agentRef, prompt, conversationId: 'burst' }),
      ),
    );
    await Promise.all(prompts.map((id) => result(`agent.result.${id}`)));

    const heard = world
      .requests(agentRef)
      .at(-1)
      .messages.filter(({ role }) => role === 'user');
    expect(heard.map(({ text }) => text)).toEqual(prompts);
  });
});
