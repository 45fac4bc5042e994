import { jetstream } from '@nats-io/jetstream';
import { connect } from '@nats-io/transport-node';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import {
  boundary,
  file,
  flow,
  mapping,
  model,
  on,
  ours,
  script,
  service,
  tag,
  user,
} from '../../../libs/machines/bpmn/reader/src/model.fixture.ts';
import { call, from, row } from '../../../libs/machines/workflow/src/graphs.fixture.ts';
import { DeskServer, saying } from '../../../libs/tools/mcp/src/server.fixture.ts';
import { calling, DONE, onStoresOrDbos, pay, shop, toolError } from '../world.fixture.ts';

const GATED = { allowedToolNamespaces: ['pay'], approvalNamespaces: ['pay'], approvalMode: 'before' };
const CODES = ['AGENT_TIMEOUT', 'AGENT_REJECTED', 'AGENT_MAX_ITERATIONS'];
const auth = {
  tokens: [
    { secretRef: 'ANA', user: 'ana', roles: ['admin'], groups: ['approvers', 'desk'] },
    { secretRef: 'BO', user: 'bo', roles: ['caller'], groups: [] },
  ],
};

const ask = service('ask', 'agent:run', { agentRef: '${agent}', prompt: 'Go.' }, { answer: 'text' });
const MODELS = [
  model(
    '_guarded.v1',
    ask,
    ...CODES.map(
      (code) =>
        boundary(`on${code}`, 'ask', on('error', code)) +
        script(code, `= {caught: "${code}"}`) +
        flow(`on${code} ${code}`),
    ),
    boundary('withdrawn', 'ask', on('message', 'withdrawn')),
    user('close', 'desk', mapping({}, { note: 'note' })),
    flow('withdrawn close'),
  ),
  model('bare', ask),
  model('waiting', tag('receiveTask', { id: 'paid', messageRef: 'message.paid' })),
  file(
    tag(
      'process',
      { id: 'caller' },
      tag('callActivity', { id: 'c', calledElement: 'callee' }),
      boundary('x', 'c', mapping({}, { why: 'code' }) + on('error')),
    ),
    tag('process', { id: 'callee' }, service('do', 'shop:do', { tag: '${tag}' }, { did: '' })),
  ),
];

const desk = new DeskServer();
desk.tools.set('echo', { run: (args) => saying(args) });
beforeAll(() => desk.start());
afterAll(() => desk.stop());

onStoresOrDbos(
  'processes',
  (world) => {
    const start = (processRef, variables, pawl = world.pawl) =>
      pawl.runs.start({ type: 'process:start', input: { processRef, variables } });
    const outputOf = async (run) => (await world.end(await run)).output;
    const waiting = async (key) => {
      const run = await start('waiting', { key });
      expect(run.waitingOn.resources).toEqual([`message:paid/${key}`]);
      return run;
    };

    test('a file is published under the id of its process, and a faulty one is refused by element', async () => {
      const published = await Promise.all(
        MODELS.map((source) => world.pawl.publish({ file: 'model.bpmn', source })),
      );
      expect(published.map(({ ref }) => ref)).toEqual(['_guarded.v1', 'bare', 'waiting', 'caller']);
      expect((await world.pawl.definitions.get('process', '_guarded.v1')).source).toContain(
        'onAGENT_TIMEOUT',
      );
      await expect(
        world.pawl.publish({ file: 'x.bpmn', source: model('x', tag('complexGateway', { id: 'g' })) }),
      ).rejects.toThrow(/x\.bpmn:1.*complexGateway "g"/);
    });

    test('an agent is a step of a process, and its tokens count', async () => {
      const agent = await world.agent({ allowedToolNamespaces: ['shop'] }, [calling(shop('a')), DONE]);
      const run = await world.end(await start('_guarded.v1', { agent, key: 1 }));
      expect(run).toMatchObject({ status: 'completed', ref: '_guarded.v1@1', output: { answer: 'Done.' } });
      expect([world.tags, run.usage.outputTokens > 0]).toEqual([['a'], true]);
    });

    test('a result passes from a model to an MCP tool, a workflow and a send task', async () => {
      const source = model(
        'relay',
        service('write', 'ai:generate', { agentRef: '${agent}', prompt: 'Go.' }, { draft: 'text' }),
        service('echo', 'desk:echo', { said: '${draft}' }, { echoed: 'said' }),
        service(
          'graph',
          'workflow:run',
          { workflowRef: 'doing', board: '= {tag: echoed}' },
          { did: 'result' },
        ),
        tag(
          'sendTask',
          { id: 'send' },
          ours('taskDefinition', { type: 'mail:post' }, tag('p:input', { name: 'tag', value: '${did}' })),
        ),
        flow('write echo graph send'),
      );
      await world.pawl.publish({ file: 'relay.bpmn', source });
      const agent = await world.agent({}, [DONE]);
      const graph = row(call(from('tag'), { writes: 'out' }));
      await world.pawl.publish({ file: 'doing.json', source: JSON.stringify(graph) });
      const run = await world.end(await start('relay', { agent }));
      expect(run.error).toBeUndefined();
      expect(run.output).toMatchObject({ draft: 'Done.', echoed: 'Done.', did: 'did Done.' });
      expect(world.tags).toEqual(['Done.', 'did Done.']);
    });

    test('a process branches on the code with which its agent fails', async () => {
      const agents = [
        await world.agent({ deadlineSeconds: 1 }, ({ signal }) =>
          world.outlast(1, calling(shop('c')), signal),
        ),
        await world.agent(GATED, [calling(pay('a'))]),
        await world.agent({ allowedToolNamespaces: ['shop'], maxIterations: 1 }, [calling(shop('b'))]),
      ];
      const runs = await Promise.all(agents.map((agent) => start('_guarded.v1', { agent, key: 1 })));
      await world.pawl.tasks.reject((await world.tasks(runs[1]))[0].id);
      expect((await Promise.all(runs.map(outputOf))).map(({ caught }) => caught)).toEqual(CODES);
      expect((await world.end(await start('bare', { agent: agents[2] }))).error.code).toBe(
        'AGENT_MAX_ITERATIONS',
      );
    });

    test("interrupting an agent's task cancels the agent and withdraws its approval", async () => {
      const run = await start('_guarded.v1', {
        agent: await world.agent(GATED, [calling(pay('a'))]),
        key: 'c-7',
      });
      const [approval] = await world.tasks(run);
      expect(await world.pawl.message({ name: 'withdrawn', correlationKey: 'c-7' })).toEqual([run.id]);

      expect((await world.end({ id: approval.runId })).status).toBe('cancelled');
      await expect(world.pawl.tasks.approve(approval.id)).rejects.toMatchObject({ code: 'TASK_CLOSED' });
      const [question] = await world.tasks(run);
      expect(question.groups).toEqual(['desk']);
      await expect(world.pawl.tasks.reply(question.id, { value: {} })).rejects.toMatchObject({
        code: 'INVALID_INPUT',
      });
      await world.pawl.tasks.reply(question.id, { value: { note: 'Closed.' } });
      expect([(await outputOf(run)).note, world.tags]).toEqual(['Closed.', []]);
    });

    test('a called process gives back its variables, or its error', async () => {
      world.handlers.set('b', toolError('NO_STOCK'));
      expect(await outputOf(start('caller', { tag: 'a' }))).toEqual({ tag: 'a', did: 'did a' });
      expect(await outputOf(start('caller', { tag: 'b' }))).toEqual({ tag: 'b', why: 'NO_STOCK' });
    });

    test('a message reaches the run with its key, if the sender may steer that run', async () => {
      const [seven, eight] = [await waiting(7), await waiting(8)];
      const paid = { name: 'paid', correlationKey: '7', variables: { sum: 5 } };
      expect(await world.as('bo').message(paid)).toEqual([]);
      expect(await world.pawl.message(paid)).toEqual([seven.id]);
      expect(await outputOf(seven)).toEqual({ key: 7, sum: 5 });
      expect((await world.pawl.runs.get(eight.id)).status).toBe('waiting');
    });

    if (world.store === 'mesh') {
      test("over NATS a message may come before its run, and reaches only its caller's", async () => {
        const nats = await connect({ servers: world.nats.url });
        onTestFinished(() => nats.close());
        const publish = (subject, body) => jetstream(nats).publish(subject, JSON.stringify(body));
        const anas = await waiting(9);
        await publish('process.message.till', {
          name: 'paid',
          correlationKey: 9,
          variables: { sum: 1 },
          runId: null,
        });
        const result = nats.subscribe('process.result.till.n1', { max: 1 });
        await publish('process.start.till', { id: 'n1', processRef: 'waiting', variables: { key: 9 } });
        for await (const message of result) expect(message.json().output).toEqual({ key: 9, sum: 1 });

        await publish('process.message', { name: 'paid', correlationKey: 9, variables: { sum: 2 } });
        await publish('process.message.ana', { name: 'paid', correlationKey: 9, variables: { sum: 3 } });
        expect(await outputOf(anas)).toEqual({ key: 9, sum: 3 });
        await publish('process.message', { correlationKey: 9 });
        await expect
          .poll(async () => JSON.stringify(await world.pawl.deadLetters.list()))
          .toContain('name is required');
      });
    }
  },
  () => ({ auth, mcp: { desk: { url: desk.url } } }),
);
