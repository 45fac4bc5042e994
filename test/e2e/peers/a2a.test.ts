import { randomUUID } from 'node:crypto';
import { SendMessageRequest, StreamResponse, Task } from '@a2a-js/sdk';
import { ClientFactory, DefaultAgentCardResolver, JsonRpcTransportFactory } from '@a2a-js/sdk/client';
import { expect, test } from 'vitest';
import { assign, call, from, row } from '../../../libs/machines/workflow/src/graphs.fixture.ts';
import { calling, DONE, mail, pay, toolError } from '../world.fixture.ts';
import { ask, GATED, PHOTO, question, useReplicas } from './replicas.fixture.ts';

const { world, fetchAs, workflow } = useReplicas();

/** The official client, with requests and responses in their JSON form. */
async function connect(user, kind, name) {
  const fetchImpl = fetchAs(user);
  const client = await new ClientFactory({
    transports: [new JsonRpcTransportFactory({ fetchImpl })],
    cardResolver: new DefaultAgentCardResolver({ fetchImpl }),
  }).createFromUrl(`${world.pawl.url}/a2a/${kind}/${name}/`);
  const request = (text, message = {}, rest = {}) =>
    SendMessageRequest.fromJSON({
      message: { messageId: randomUUID(), role: 'ROLE_USER', parts: [{ text }], ...message },
      ...rest,
    });
  const collect = (stream) => {
    const events = [];
    const ended = (async () => {
      for await (const event of stream) events.push(StreamResponse.toJSON(event));
      return events;
    })();
    return { events, ended };
  };
  return {
    card: client.agentCard,
    send: async (...args) => Task.toJSON(await client.sendMessage(request(...args))),
    get: async ({ id }) => Task.toJSON(await client.getTask({ id })),
    cancel: async ({ id }) => Task.toJSON(await client.cancelTask({ id })),
    stream: (...args) => collect(client.sendMessageStream(request(...args))),
    subscribe: ({ id }, options?) => collect(client.resubscribeTask({ id }, options)),
  };
}

const AT_ONCE = { configuration: { returnImmediately: true } };
const stateOf = ({ status }) => status.state.replace('TASK_STATE_', '');
const statesOf = (events) => events.flatMap((event) => event.task ?? event.statusUpdate ?? []).map(stateOf);
const said = ({ status }) => status.message.parts[0].text;
const resultOf = ({ artifacts }) => artifacts[0].parts[1].data.result;
const refused = (promise, envelopeCode, message = /./) =>
  expect(promise).rejects.toMatchObject({ envelopeCode, message: expect.stringMatching(message) });
const forbidden = (promise) => expect(promise).rejects.toThrow(/403.*FORBIDDEN/);

test('a card describes what is published, says where it is served, and needs a token', async () => {
  const name = await world.agent({ description: 'Tells the time.' }, [DONE]);
  expect((await connect('billing', 'agent', name)).card).toMatchObject({
    name,
    description: 'Tells the time.',
    version: '1',
    capabilities: { streaming: true },
    securitySchemes: { bearer: { scheme: { $case: 'httpAuthSecurityScheme' } } },
  });

  const cardAt = (user, path, headers?) =>
    fetchAs(user)(`${world.pawl.url}/a2a/${path}/.well-known/agent-card.json`, { headers });
  const proxied = { 'x-forwarded-proto': 'https', 'x-forwarded-host': 'pawl.example' };
  const { supportedInterfaces } = await (await cardAt('billing', `agent/${name}@1`, proxied)).json();
  expect(supportedInterfaces[0].url).toBe(`https://pawl.example/a2a/agent/${name}@1`);
  expect((await cardAt('nobody', `agent/${name}`)).status).toBe(401);
  expect((await cardAt('billing', `workflow/${name}`)).status).toBe(404);
});

test('a contextId continues a conversation, of one caller with one agent', async () => {
  const name = await world.agent({}, [{ text: 'First.' }, { text: 'Second.' }]);
  const billing = await connect('billing', 'agent', name);
  const first = await billing.send('One.');
  const { contextId } = first;
  const second = await billing.send('Two.', { contextId });

  expect(first).toMatchObject({ status: { state: 'TASK_STATE_COMPLETED' }, metadata: { ref: `${name}@1` } });
  expect(second).toMatchObject({
    contextId,
    artifacts: [{ parts: [{ text: 'Second.' }, { data: { text: 'Second.' } }] }],
  });
  expect(await world.pawl.runs.get(second.id)).toMatchObject({
    startedBy: 'billing',
    conversationId: contextId,
  });
  expect(stateOf(await (await connect('shipping', 'agent', name)).send('Mine.', { contextId }))).toBe(
    'REJECTED',
  );
  const other = await connect('billing', 'agent', await world.agent({}, [DONE]));
  await refused(other.send('Three.', { contextId }), -32602, /another agent/);
});

test("an agent's question needs input, which its starter gives by the task or by the context", async () => {
  const name = await world.agent({ askUser: true }, [
    question('How many?', ['1', '2']),
    question('Where to?'),
    DONE,
  ]);
  const [billing, shipping, reviewer] = await Promise.all(
    ['billing', 'shipping', 'reviewer'].map((user) => connect(user, 'agent', name)),
  );
  const task = await billing.send('Order some.');
  const { id: taskId, contextId } = task;
  expect([stateOf(task), said(task), task.status.message.metadata.options]).toEqual([
    'INPUT_REQUIRED',
    'How many?',
    ['1', '2'],
  ]);
  for (const other of [shipping, reviewer]) await refused(other.send('9', { taskId }), -32001);

  // The repeat must not answer the question that has come meanwhile.
  for (let sent = 0; sent < 2; sent++)
    expect(said(await billing.send('2', { taskId, messageId: 'two' }))).toBe('Where to?');
  expect(await world.events(task, 'task.decided')).toEqual([expect.objectContaining({ value: '2' })]);
  expect(world.results(name)[0]).not.toContain('A2A');

  const events = await billing.stream('Home.', { contextId }).ended;
  expect([events[0].task.id, statesOf(events).at(-1)]).toEqual([taskId, 'COMPLETED']);
  expect(world.results(name)[1]).toContain('Home.');
});

test('a prompt and an answer may hold a file, which reaches the model and is read back', async () => {
  const name = await world.agent({ askUser: true }, [question('Another photo?'), DONE]);
  const billing = await connect('billing', 'agent', name);
  const parts = [{ raw: PHOTO, mediaType: 'image/png' }];
  const task = await billing.send('', { parts });

  expect(stateOf(await billing.send('', { taskId: task.id, parts }))).toBe('COMPLETED');
  const shown = { files: [{ mediaType: 'image/png', data: PHOTO }] };
  expect(world.requests(name).at(-1).messages).toMatchObject([shown, {}, { results: [shown] }]);
  expect((await world.pawl.conversations.get(task.contextId)).items).toMatchObject([shown, {}, shown, {}]);
});

test('a message with whenBusy in its metadata joins the task in progress', async () => {
  const billing = await connect('billing', 'agent', await world.agent(GATED, [calling(pay('a')), DONE]));
  const task = await billing.send('Pay.');
  const send = (whenBusy) =>
    billing.send('Hurry.', { contextId: task.contextId }, { metadata: { whenBusy } });

  await refused(send('barge'), -32602, /whenBusy must be one of/);
  expect((await send('join')).id).toBe(task.id);
  expect(await world.events(task, 'message.joined')).toMatchObject([{ prompt: 'Hurry.' }]);
  await billing.cancel(task);
});

test('a message that is repeated starts nothing twice', async () => {
  const name = await workflow(call(from('prompt'), { writes: 'out' }));
  const billing = await connect('billing', 'workflow', name);
  const [first, again] = await Promise.all([1, 2].map(() => billing.send('a', { messageId: 'm1' })));

  expect([again, resultOf(first), world.tags]).toEqual([first, 'did a', ['a']]);
  await refused(billing.send('b', { messageId: 'm1' }), -32602, /messageId/);
  const theirs = await (await connect('shipping', 'workflow', name)).send('a', { messageId: 'm1' });
  expect(theirs.id).not.toBe(first.id);
});

test('data parts fill the board, metadata gives the context, and a failure is the status message', async () => {
  world.handlers.set('A-1', toolError('NO_STOCK', 'Sold out.'));
  const billing = await connect(
    'billing',
    'workflow',
    await workflow(call(from('order'), { writes: 'out' })),
  );
  const message = { parts: [{ data: { order: 'A-1' } }], contextId: 'chat-7' };
  const task = await billing.send('', message, { metadata: { context: { tenant: 't1' } } });

  expect(task).toMatchObject({
    contextId: 'chat-7',
    status: { state: 'TASK_STATE_FAILED', message: { metadata: { code: 'WORKFLOW_HALTED' } } },
  });
  expect([resultOf(task).code, world.calls[0].context.tenant]).toEqual(['NO_STOCK', 't1']);
});

test("a stream has the task, the model's text as it is written, the result and the end", async () => {
  const heard = (count) => expect.poll(() => stream.events.length).toBeGreaterThanOrEqual(count);
  const name = await world.agent({}, () =>
    heard(1).then(() => ({ text: 'On Friday.', midway: () => heard(2) })),
  );
  const stream = (await connect('billing', 'agent', name)).stream('When?');
  const events = await stream.ended;

  expect(statesOf(events)).toEqual(['WORKING', 'COMPLETED']);
  expect(events[1].artifactUpdate.artifact.parts).toEqual([{ text: 'On Fr' }]);
  expect(events.at(-2).artifactUpdate).toMatchObject({
    lastChunk: true,
    artifact: {
      artifactId: events[1].artifactUpdate.artifact.artifactId,
      parts: [{ text: 'On Friday.' }, {}],
    },
  });
});

test('a human node needs input, is an inbox task, and takes a reply as JSON', async () => {
  const name = await workflow(ask({ ship: from('prompt') }), call('ship'), assign('out', from('verdict')));
  const lead = await connect('lead', 'workflow', name);
  const release = world.hold('ship');
  const task = await lead.send('v2');
  const [inboxTask] = await world.tasks(task);
  expect([stateOf(task), said(task)]).toEqual(['INPUT_REQUIRED', '{"ship":"v2"}']);
  expect(task.status.message.metadata.inboxTaskId).toBe(inboxTask.id);

  const watcher = lead.subscribe(task);
  await expect.poll(() => watcher.events).toHaveLength(1);
  expect(stateOf(await lead.send('{"approve":true}', { taskId: task.id }, AT_ONCE))).toBe('WORKING');
  await refused(lead.send('no', { taskId: task.id }), -32004, /no open question/);
  await expect.poll(() => watcher.events).toHaveLength(2);
  release();

  expect(statesOf(await watcher.ended)).toEqual(['INPUT_REQUIRED', 'WORKING', 'COMPLETED']);
  expect(resultOf(await lead.get(task))).toEqual({ approve: true });
  await refused(lead.subscribe(task).ended, -32004);
  await refused(lead.cancel(task), -32002);
});

test('a reply that is repeated does not answer the next question, even if the first was a child’s', async () => {
  const name = await workflow(
    { kind: 'subgraph', async: true, graph: row(ask('First?')), writes: 'handle' },
    { kind: 'join', handles: [from('handle')], timeout_ms: 60_000, writes: 'first' },
    ask('Second?'),
  );
  const lead = await connect('lead', 'workflow', name);
  const events = await lead.stream('Go.').ended;
  const { id: taskId } = events[0].task;
  const reply = () => lead.send('yes', { taskId, messageId: 'r1' });

  expect(statesOf(events).at(-1)).toBe('INPUT_REQUIRED');
  expect([said(await reply()), said(await reply())]).toEqual(['Second?', 'Second?']);
  expect(resultOf(await lead.send('not JSON', { taskId }))).toBe('not JSON');
});

test('a reply counts only for a question that its sender was shown, on whichever replica', async () => {
  const name = await workflow(ask('Pay 80?'), ask('Pay 8000?'));
  const [lead, reviewer] = await Promise.all(
    ['lead', 'reviewer'].map((user) => connect(user, 'workflow', name)),
  );
  const task = await lead.send('Go.');
  expect([said(task), said(await reviewer.get(task))]).toEqual(['Pay 80?', 'Pay 80?']);
  await reviewer.send('no', { taskId: task.id });

  for (const late of [lead, reviewer])
    await refused(late.send('yes', { taskId: task.id }), -32004, /has not been shown/);

  expect(said(await lead.get(task))).toBe('Pay 8000?');
  await refused(reviewer.send('yes', { taskId: task.id }), -32004, /has not been shown/);
  expect(resultOf(await lead.send('no', { taskId: task.id }))).toBe('no');
});

test('the first of an A2A reply, an inbox reply, reply_uri and the timeout wins', async () => {
  const lead = await connect('lead', 'workflow', await workflow(ask('Ship?', { reply_uri: 'gates://1' })));
  const late = (client, { id }) => refused(client.send('late', { taskId: id }), -32004);

  const raced = await lead.send('Go.');
  const { inboxTaskId } = raced.status.message.metadata;
  const outcomes = await Promise.allSettled([
    lead.send('0', { taskId: raced.id }),
    lead.send('1', { taskId: raced.id }),
    world.pawl.tasks.reply(inboxTaskId, { value: 2 }),
  ]);
  const winner = resultOf(await lead.get(raced));
  expect(outcomes.map(({ reason }) => reason?.envelopeCode ?? reason?.code)).toEqual(
    [-32004, -32004, 'TASK_CLOSED'].with(winner, undefined),
  );

  const signalled = await lead.send('Go.');
  await world.pawl.signal({ uri: 'gates://1', value: 'signal' });
  await late(lead, signalled);
  expect(resultOf(await lead.get(signalled))).toBe('signal');

  const hasty = await connect('lead', 'workflow', await workflow(ask('Ship?', { timeout_ms: 1 })));
  const expired = await hasty.send('Go.', {}, AT_ONCE);
  await world.end(expired);
  await late(hasty, expired);
});

test('a reply needs what the inbox needs, and shows an approver nothing else of the run', async () => {
  const name = await workflow(ask('Ship?'));
  const [billing, shipping, auditor, reviewer, counsel] = await Promise.all(
    ['billing', 'shipping', 'auditor', 'reviewer', 'counsel'].map((user) => connect(user, 'workflow', name)),
  );
  const task = await billing.send('Go.');
  const reply = (client) => client.send('yes', { taskId: task.id });

  for (const reader of [billing, auditor]) await forbidden(reply(reader));
  for (const other of [auditor, reviewer]) await forbidden(other.send('Go.'));
  await forbidden(auditor.cancel(task));
  for (const stranger of [shipping, counsel]) {
    await refused(reply(stranger), -32001);
    await refused(stranger.get(task), -32001);
    await refused(stranger.cancel(task), -32001);
  }
  await refused(reviewer.subscribe(task).ended, -32001);
  const { id, contextId, status } = task;
  expect(await reviewer.get(task)).toEqual({ id, contextId, status });

  await world.pawl.tasks.claim(status.message.metadata.inboxTaskId);
  await refused(reply(reviewer), -32004, /claimed by root/);
  await world.pawl.tasks.release(status.message.metadata.inboxTaskId);
  expect(await reply(reviewer)).toEqual({ id, contextId, status: { state: 'TASK_STATE_WORKING' } });
  await refused(reply(reviewer), -32004);
  await refused(reviewer.get(task), -32001);
  expect(resultOf(await auditor.get(task))).toBe('yes');
});

test('of several questions, each person is shown one that they may answer, and can name it', async () => {
  const branches = { a: row(ask('Ship?')), b: row(ask('Legal?', { approvers: ['legal'] })) };
  const name = await workflow({ kind: 'parallel', branches, writes: 'all' });
  const [root, counsel] = await Promise.all(
    ['root', 'counsel'].map((user) => connect(user, 'workflow', name)),
  );
  const task = await root.send('Go.');
  const legal = await counsel.get(task);
  const named = { taskId: task.id, metadata: legal.status.message.metadata };

  expect([said(task), said(legal), said(await root.send('fine', named))]).toEqual([
    'Ship?',
    'Legal?',
    'Ship?',
  ]);
  await refused(root.send('again', named), -32004);
  expect(resultOf(await root.send('go', { taskId: task.id }))).toEqual({ a: 'go', b: 'fine' });
});

test('no message passes an approval gate, not even that of a caller who is an approver', async () => {
  const lead = await connect('lead', 'agent', await world.agent(GATED, [calling(pay('a')), DONE]));
  const task = await lead.send('Pay.');
  const { metadata } = task.status.message;
  expect(stateOf(task)).toBe('AUTH_REQUIRED');
  await refused(lead.send('yes', { taskId: task.id }), -32004);
  await refused(lead.send('yes', { taskId: task.id, metadata }), -32004);
  expect(world.calls).toEqual([]);

  await world.as('reviewer').tasks.approve(metadata.inboxTaskId);
  await world.end(task);
  expect([stateOf(await lead.get(task)), world.tags]).toEqual(['COMPLETED', ['a']]);
});

test('no message supplies the result of a call whose outcome is unknown, and a cancel ends the wait', async () => {
  world.handlers.set('a', () => Promise.reject(new Error('The connection broke.')));
  const name = await world.agent({ allowedToolNamespaces: ['mail'], approvers: ['release'] }, [
    calling(mail('a')),
  ]);
  const lead = await connect('lead', 'agent', name);
  const task = await lead.send('Mail.', {}, AT_ONCE);
  await world.tasks(task);
  await refused(lead.send('Sent.', { taskId: task.id }), -32004);

  const [watcher, leaving] = [lead.subscribe(task), new AbortController()];
  const leaver = lead.subscribe(task, { signal: leaving.signal });
  await expect.poll(() => [...watcher.events, ...leaver.events]).toHaveLength(2);
  leaving.abort();
  await expect(leaver.ended).rejects.toThrow(/abort/);
  expect([await lead.cancel(task), await lead.cancel(task)].map(stateOf)).toEqual(['CANCELED', 'CANCELED']);
  expect(statesOf(await watcher.ended)).toEqual(['WORKING', 'CANCELED']);
});

test('a request that cannot be served gets the code for its fault', async () => {
  const [name, other] = [await workflow(ask('Ship?')), await workflow(ask('Other?'))];
  async function post(method, params, { headers = {}, to = name } = {}) {
    const response = await fetchAs('lead')(`${world.pawl.url}/a2a/workflow/${to}`, {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...headers },
      body: JSON.stringify({ jsonrpc: '2.0', id: 7, method, params }),
    });
    const { id, result, error } = await response.json();
    expect([response.status, id]).toEqual([200, 7]);
    return error?.code ?? result;
  }
  const send = (parts, more?) => post('SendMessage', { message: { parts, ...more } });
  const { id: taskId } = (await send([{ text: 'No header, role or messageId.' }])).task;

  const cases = [
    [-32001, send([{ text: 'yes' }], { taskId: 'unknown' })],
    [-32001, post('GetTask', { id: 'no such *' })],
    [-32001, post('GetTask', { id: taskId }, { to: other })],
    [-32003, post('GetTaskPushNotificationConfig', { taskId })],
    [-32004, post('ListTasks', {})],
    [-32005, send([{ raw: 'AAAA' }])],
    [-32009, post('GetTask', { id: taskId }, { headers: { 'a2a-version': '0.3' } })],
    [-32601, post('tasks/get', { id: taskId })],
    [-32602, post('SendMessage', {})],
    [-32602, send([])],
    [-32602, send([null])],
    [-32602, send([{ text: 'yes' }], { taskId, messageId: 'm'.repeat(257) })],
    [-32602, send([{ data: [1] }])],
    [-32602, send([{ text: 'yes' }, { data: {} }], { taskId })],
    [-32602, send([{ text: '['.repeat(100_000) }], { taskId })],
    [-32602, send([{ text: 'yes' }], { taskId, contextId: 'another' })],
  ];
  expect(await Promise.all(cases.map(([, answer]) => answer))).toEqual(cases.map(([code]) => code));
  expect(resultOf((await send([{ data: [1] }], { taskId })).task)).toEqual([1]);
  expect(world.logs.filter((line) => line.includes('A request failed'))).toEqual([]);
});
