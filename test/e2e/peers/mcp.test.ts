import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { expect, onTestFinished, test } from 'vitest';
import { call, from } from '../../../libs/machines/workflow/src/graphs.fixture.ts';
import { calling, DONE, pay, toolError } from '../world.fixture.ts';
import { ask, GATED, PHOTO, question, useReplicas } from './replicas.fixture.ts';

const { world, fetchAs, workflow } = useReplicas();

async function connect(user) {
  const client = new Client({ name: 'test', version: '1' });
  const errors = [];
  client.onerror = (error) => errors.push(error);
  await client.connect(
    new StreamableHTTPClientTransport(new URL('/mcp', world.pawl.url), { fetch: fetchAs(user) }),
  );
  onTestFinished(() => {
    expect(errors).toEqual([]);
    return client.close();
  });
  return {
    client,
    call: (name, args, _meta?) => client.callTool({ name, arguments: args, _meta }),
    read: async (uri) => JSON.parse((await client.readResource({ uri })).contents[0].text),
  };
}

const said = ({ content }) => content[0].text;
const codeOf = ({ isError, structuredContent }) => isError && structuredContent.error.code;

test('each published agent and workflow is a tool, for those who may start runs', async () => {
  const [agent, graph] = [
    await world.agent({ description: 'Tells the time.' }, [DONE]),
    await workflow(call('a')),
  ];
  const toolsOf = async (user) => (await (await connect(user)).client.listTools()).tools;

  expect(await toolsOf('billing')).toMatchObject([
    { name: `agent__${agent}`, description: 'Tells the time.', inputSchema: { required: ['prompt'] } },
    { name: `workflow__${graph}`, inputSchema: { properties: { board: { type: 'object' } } } },
    { name: 'runs__get' },
    { name: 'runs__answer' },
    { name: 'runs__cancel' },
  ]);
  expect(await toolsOf('auditor')).toMatchObject([{ name: 'runs__get' }]);
  expect(codeOf(await (await connect('auditor')).call(`agent__${agent}`, { prompt: 'Hi.' }))).toBe(
    'FORBIDDEN',
  );
  await expect(connect('reviewer')).rejects.toMatchObject({ code: 403 });
  await expect(connect('nobody')).rejects.toMatchObject({ code: 401 });
});

test("an agent's tool gives its answer, and continues a conversation", async () => {
  const agent = await world.agent({}, [{ text: 'First.' }, { text: 'Second.' }], 'Serve ${customer}.');
  const billing = await connect('billing');
  const args = { prompt: 'Go.', conversationId: 'c1', inputs: { customer: 'ACME', agentRef: 'another' } };

  expect(await billing.call(`agent__${agent}`, args)).toMatchObject({
    isError: false,
    content: [{ type: 'text', text: 'First.' }],
    structuredContent: { status: 'completed', ref: `${agent}@1`, startedBy: 'billing' },
  });
  expect(said(await billing.call(`agent__${agent}`, args))).toBe('Second.');
  expect(world.requests(agent)[0].system).toContain('Serve ACME.');
});

test('_meta gives the context, and a call with the same idempotency key starts nothing twice', async () => {
  const tool = `workflow__${await workflow(call(from('order'), { writes: 'out' }))}`;
  const billing = await connect('billing');
  const ship = (order) =>
    billing.call(tool, { board: { order } }, { idempotencyKey: 'k1', context: { tenant: 't1' } });

  expect((await Promise.all([ship('a'), ship('a')])).map(said)).toEqual(['did a', 'did a']);
  expect(world.calls).toMatchObject([{ context: { tenant: 't1' } }]);
  expect(codeOf(await ship('b'))).toBe('RUN_ID_CONFLICT');
});

test('a failed run and bad arguments are errors that a model can read, and an unknown tool is not', async () => {
  world.handlers.set('a', toolError('NO_STOCK'));
  const tool = `workflow__${await workflow(call('a'))}`;
  const billing = await connect('billing');

  expect(codeOf(await billing.call(tool, {}))).toBe('WORKFLOW_HALTED');
  expect(said(await billing.call(tool, { board: [] }))).toBe('board must be an object.');
  expect(said(await billing.call(tool, { context: {} }))).toBe('The request has an unknown field "context".');
  for (const name of ['workflow__missing', 'constructor', 'constructor__x']) {
    await expect(billing.call(name, {})).rejects.toMatchObject({ code: -32602 });
  }
});

test('a call returns when its run waits for a person, and runs__get waits for the rest', async () => {
  const agent = await world.agent(GATED, [calling(pay('a')), DONE]);
  const [billing, shipping] = await Promise.all(['billing', 'shipping'].map(connect));
  const waiting = await billing.call(`agent__${agent}`, { prompt: 'Pay.' });
  const { id, waitingOn } = waiting.structuredContent;
  expect([said(waiting), world.calls]).toEqual([expect.stringContaining('waits for release'), []]);
  expect(codeOf(await shipping.call('runs__get', { id }))).toBe('RUN_NOT_FOUND');

  const rest = billing.call('runs__get', { id });
  await world.pawl.tasks.approve(waitingOn.tasks[0]);
  expect(said(await rest)).toBe('Done.');
});

test("a call returns its agent's question, which runs__answer or the conversation's next call answers", async () => {
  const agent = await world.agent({ askUser: true }, [
    question('A photo?', ['no']),
    question('Where to?'),
    DONE,
  ]);
  const [billing, shipping, root] = await Promise.all(['billing', 'shipping', 'root'].map(connect));
  const say = (prompt) => billing.call(`agent__${agent}`, { prompt, conversationId: 'asked' });
  const asked = await say('It broke.');
  const { id, question: first } = asked.structuredContent;
  expect(first).toMatchObject({ text: 'A photo?', options: ['no'] });
  expect(said(asked)).toMatch(
    `asks: "A photo?"\nIt suggests one of: ["no"]\nCall runs__answer with the questionId ${first.id}`,
  );
  expect(said(await billing.call('runs__get', { id }))).toBe(said(asked));

  const args = { questionId: first.id, answer: [{ type: 'file', mediaType: 'image/png', data: PHOTO }] };
  for (const other of [shipping, root])
    expect(codeOf(await other.call('runs__answer', args))).toBe('TASK_NOT_FOUND');
  expect((await billing.call('runs__answer', args)).structuredContent.question.text).toBe('Where to?');
  expect(said(await billing.call('runs__answer', args))).toContain('is closed: billing replied');

  expect(await say('Home.')).toMatchObject({ content: [{ text: 'Done.' }], structuredContent: { id } });
});

test('a photo in a prompt and in an answer reaches the model, and is read back', async () => {
  const agent = await world.agent({ askUser: true }, [question('Another photo?'), DONE]);
  const billing = await connect('billing');
  const parts = [{ type: 'file', mediaType: 'image/png', data: PHOTO }];
  const asked = await billing.call(`agent__${agent}`, { prompt: parts, conversationId: 'photos' });
  await billing.call('runs__answer', { questionId: asked.structuredContent.question.id, answer: parts });

  const shown = { files: [{ mediaType: 'image/png', data: PHOTO }] };
  expect(world.requests(agent).at(-1).messages).toMatchObject([shown, {}, { results: [shown] }]);
  expect((await world.pawl.conversations.get('photos')).items).toMatchObject([shown, {}, shown, {}]);
});

test('runs__answer decides no approval, and whenBusy joins the run that waits for one', async () => {
  const tool = `agent__${await world.agent(GATED, [calling(pay('a')), DONE])}`;
  const lead = await connect('lead');
  const start = { prompt: 'Pay.', conversationId: 'busy' };
  const { id, waitingOn } = (await lead.call(tool, start)).structuredContent;

  expect(codeOf(await lead.call('runs__answer', { questionId: waitingOn.tasks[0], answer: 'yes' }))).toBe(
    'TASK_NOT_FOUND',
  );
  expect((await lead.call(tool, { ...start, whenBusy: 'join' })).structuredContent.id).toBe(id);
  await lead.call('runs__cancel', { id });
});

test('a workflow is a resource that is driving, suspended or terminal, for those who may read its run', async () => {
  const gate = ask({ ship: 'v2' }, { reply_uri: 'gates://1' });
  const tool = `workflow__${await workflow(call('build'), gate)}`;
  const [billing, shipping, auditor] = await Promise.all(['billing', 'shipping', 'auditor'].map(connect));
  const release = world.hold('build');
  const { id } = (await billing.call(tool, { waitSeconds: 0 })).structuredContent;
  const uri = `agent://workflow/${id}`;
  expect(await billing.read(uri)).toMatchObject({ state: 'driving', nodes: ['n0'] });

  release();
  await world.tasks({ id });
  const suspended = await billing.read(uri);
  expect(suspended).toMatchObject({
    state: 'suspended',
    nodes: ['n1'],
    watching: ['gates://1'],
    tasks: [{ kind: 'input', payload: { ship: 'v2' } }],
    budget: { steps: 2, tokens: 0 },
  });
  const { resources } = await auditor.client.listResources();
  expect(await auditor.read(resources[0].uri)).toEqual({ workflows: [suspended], truncated: false });
  expect((await shipping.read('agent://workflow')).workflows).toEqual([]);
  await expect(shipping.read(uri)).rejects.toMatchObject({ code: -32002 });
  await expect(billing.read('agent://workflow/*')).rejects.toMatchObject({ code: -32002 });

  expect(codeOf(await auditor.call('runs__cancel', { id }))).toBe('FORBIDDEN');
  expect(codeOf(await shipping.call('runs__cancel', { id }))).toBe('RUN_NOT_FOUND');
  await billing.call('runs__cancel', { id });
  expect(await billing.read(uri)).toMatchObject({ state: 'terminal', status: 'cancelled' });
  expect((await billing.read('agent://workflow')).workflows).toEqual([]);
});
