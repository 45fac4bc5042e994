import { readFile } from 'node:fs/promises';
import { jetstream } from '@nats-io/jetstream';
import { connect } from '@nats-io/transport-node';
import { expect, onTestFinished, test } from 'vitest';
import { model, service } from '../../../libs/machines/bpmn/reader/src/model.fixture.ts';
import {
  call,
  caseFile,
  event,
  item,
  milestone,
  timer,
  todo,
} from '../../../libs/machines/cmmn/reader/src/cases.fixture.ts';
import { calling, DONE, onStoresOrDbos, shop } from '../world.fixture.ts';

const auth = {
  tokens: [
    { secretRef: 'ROOT', user: 'root', groups: ['approvers'], roles: ['admin'] },
    { secretRef: 'CLERK', user: 'clerk', groups: ['claims'], roles: ['caller'] },
    { secretRef: 'AUDITOR', user: 'auditor', groups: [], roles: ['caller', 'viewer'] },
  ],
};

const use = (id, args = {}) => calling({ name: `case__${id}`, args });
const agentTask = (agentRef, options?) =>
  call('agent', 'agent:run', { agentRef, prompt: 'Settle it.' }, options);
const payout = (options) =>
  call(
    'payout',
    'pay:send',
    { tag: '${claim}' },
    { manual: true, documentation: 'Pays the claim.', ...options },
  );
const assess = call('assess', 'shop:do', { tag: undefined }, { manual: true });

onStoresOrDbos(
  'cases',
  (world) => {
    let cases = 0;
    async function open(items, { pawl = world.pawl, ...options } = {}) {
      const id = `case${++cases}`;
      await world.pawl.publish({
        file: 'a.cmmn',
        source: caseFile(items, { id, autoComplete: true, ...options }),
      });
      return pawl.runs.start({ type: 'case:start', input: { caseRef: id, variables: { claim: 'c-7' } } });
    }
    const offers = (agent) => world.requests(agent).map(({ tools }) => tools.map(({ name }) => name));
    const codes = (agent) =>
      world.results(agent).map((result) => /"code":"(\w+)"/.exec(result)?.[1] ?? result);

    test('the payout is offered only once the milestone is reached, and signed thinking survives that', async () => {
      const agent = await world.agent({ mode: 'case' }, [
        { ...use('payout'), reasoning: 'Why wait?' },
        { ...use('assess', { tag: 'dent' }), reasoning: 'First things first.' },
        { ...use('payout'), reasoning: 'Now.' },
        DONE,
      ]);
      const run = await world.end(
        await open([
          agentTask(agent),
          assess,
          milestone('assessed', { entry: 'assess.complete' }),
          payout({ entry: 'assessed.occur' }),
        ]),
      );

      expect(run).toMatchObject({
        status: 'completed',
        output: { payout: 'did c-7', text: 'Done.' },
        usage: { outputTokens: 20 },
      });
      expect(offers(agent)).toEqual([['case__assess'], ['case__assess'], ['case__payout'], []]);
      expect([codes(agent), world.tags]).toEqual([
        ['TOOL_NOT_ALLOWED', 'did dent', 'did c-7'],
        ['dent', 'c-7'],
      ]);
      const [, second, third] = world.requests(agent);
      expect(third.tools[0]).toMatchObject({ description: 'Pays the claim.', schema: { properties: {} } });
      expect([second.messages[1].reasoned, third.messages[1].reasoned]).toEqual([true, false]);
    });

    test('an item that is disabled while its call waits at a gate gives TOOL_NOT_ALLOWED', async () => {
      const agent = await world.agent({ mode: 'case', approvalNamespaces: ['pay'], approvalMode: 'before' }, [
        use('payout'),
        DONE,
      ]);
      const run = await open([agentTask(agent), payout()]);
      const [task] = await world.tasks(run);
      expect(task.call).toEqual({ tool: 'pay:send', args: { tag: 'c-7' } });

      await world.pawl.cases.command(run.id, { action: 'disable', item: 'payout' });
      await world.pawl.tasks.approve(task.id);
      expect((await world.end(run)).status).toBe('completed');
      expect([codes(agent), world.tags]).toEqual([['TOOL_NOT_ALLOWED'], []]);
    });

    test('an item whose inputs could change after its call has passed the gates is not offered', async () => {
      const agent = await world.agent({ mode: 'case' }, [DONE]);
      const later = { applicable: true, entry: 'go.occur' };
      const run = await world.end(
        await open([
          agentTask(agent),
          event('go'),
          call('drifting', 'pay:send', { tag: '${claim}' }, later),
          call('fixed', 'pay:send', { tag: 'c-7' }, later),
          call('prompt', 'pay:send', { tag: '${claim}' }, { applicable: true }),
        ]),
      );
      expect(offers(agent)).toEqual([['case__fixed', 'case__prompt']]);
      expect(run.warnings).toEqual([expect.stringContaining('drifting was not offered')]);
    });

    test('the allowlist narrows the offer, by capability or by item', async () => {
      const fields = {
        mode: 'case',
        allowedToolNamespaces: ['shop', 'case:ask', 'case:extra'],
        discretionaryItems: false,
      };
      const agent = await world.agent(fields, [
        calling({ name: 'case__payout', args: {} }, shop('direct')),
        DONE,
      ]);
      await world.end(
        await open([
          agentTask(agent),
          assess,
          payout(),
          item('humanTask', 'ask', { manual: true }),
          todo('extra', { applicable: true }),
        ]),
      );
      expect(offers(agent)[0]).toEqual(['case__assess', 'case__ask']);
      expect([codes(agent), world.tags]).toEqual([['TOOL_NOT_ALLOWED', 'TOOL_NOT_ALLOWED'], []]);
    });

    test('an agent waits for a person through its case, and a fork of the case waits for its own', async () => {
      const agent = await world.agent({ mode: 'case' }, [use('ask'), { text: 'Done.' }]);
      const run = await open([agentTask(agent), item('humanTask', 'ask', { applicable: true })]);
      await world.tasks(run);
      const fork = await world.pawl.runs.fork(run.id, { at: (await world.pawl.runs.events(run.id)).length });
      for (const [each, value] of [
        [run, 'yes'],
        [fork, 'no'],
      ]) {
        await world.pawl.tasks.reply((await world.tasks(each))[0].id, { value });
        expect([(await world.end(each)).output.ask, world.results(agent)]).toEqual([value, [value]]);
      }
      expect(world.requests(agent)).toHaveLength(3);
    });

    test('AGENT_SPEC_ERROR: a case-mode spec outside a case, and a case-mode field on a static spec', async () => {
      const agent = await world.agent({ mode: 'case' }, [DONE]);
      expect([(await world.run(agent)).error.code, world.requests(agent)]).toEqual(['AGENT_SPEC_ERROR', []]);
      await expect(world.agent({ name: 'mixed', discretionaryItems: true }, [DONE])).rejects.toThrow(
        'AGENT_SPEC_ERROR',
      );
      expect((await world.end(await open([agentTask('mixed')]))).error.code).toBe('AGENT_SPEC_ERROR');
    });

    test("a sentry catches a static agent's fault by its code", async () => {
      const agent = await world.agent({ allowedToolNamespaces: ['shop'], maxIterations: 1 }, [
        calling(shop('try')),
      ]);
      const on = (code) =>
        call(
          code,
          'shop:do',
          { tag: code },
          { entry: { on: ['agent.fault'], if: `= fault.code = "${code}"` } },
        );
      const run = await world.end(
        await open([
          agentTask(agent),
          on('AGENT_TIMEOUT'),
          on('AGENT_MAX_ITERATIONS'),
          timer('soon', 'PT1H'),
        ]),
      );
      expect([run.status, world.tags]).toEqual(['completed', ['try', 'AGENT_MAX_ITERATIONS']]);
    });

    test('the two claim examples have one spec, which runs in a process, in a case, and in a process of that case', async () => {
      const [source, twin] = await Promise.all(
        ['process', 'case'].map((kind) => readFile(`examples/claim-${kind}/definitions/assessor.md`, 'utf8')),
      );
      expect(twin).toBe(source);
      world.script('default-model', [{ text: 'Covered.' }]);
      await world.pawl.publish({ file: 'assessor.md', source });
      const ask = service(
        'ask',
        'agent:run',
        { agentRef: 'assessor', prompt: 'Settle it.' },
        { inProcess: 'text' },
      );
      await world.pawl.publish({ file: 'a.bpmn', source: model('assessing', ask) });

      const alone = await world.pawl.run({ type: 'process:start', input: { processRef: 'assessing' } });
      const run = await world.end(
        await open([
          agentTask('assessor', { outputs: { inCase: 'text' } }),
          item('processTask', 'p', { processRef: 'assessing' }),
        ]),
      );
      expect([alone.output, run.output]).toEqual([
        { inProcess: 'Covered.' },
        { claim: 'c-7', inCase: 'Covered.', inProcess: 'Covered.' },
      ]);
      expect(new Set(world.requests('default-model').map(({ body }) => JSON.stringify(body))).size).toBe(1);
    });

    if (world.store === 'mesh') {
      test('a service starts a case on case.start', async () => {
        await world.pawl.publish({
          file: 'a.cmmn',
          source: caseFile([payout({ manual: false })], { id: 'paying' }),
        });
        const nats = await connect({ servers: world.nats.url });
        onTestFinished(() => nats.close());
        const results = nats.subscribe('case.result.n1', { max: 1 });
        await jetstream(nats).publish(
          'case.start',
          JSON.stringify({ id: 'n1', caseRef: 'paying', variables: { claim: 'c-8' } }),
        );
        for await (const result of results) expect(result.json().output.payout).toBe('did c-8');
      });
    }

    test('its starter commands a case, within their groups, and a viewer only sees the plan', async () => {
      const [clerk, auditor] = [world.as('clerk'), world.as('auditor')];
      const items = [
        assess,
        event('waive', { authorizedRoleRefs: 'role-legal' }),
        milestone('closed', { entry: { if: '= closed' }, required: true }),
      ];
      const { id } = await open(items, { pawl: clerk, roles: ['legal'] });
      const actions = async (pawl) => (await pawl.cases.plan(id)).items.flatMap(({ actions }) => actions);
      const refusal = (pawl, command) =>
        pawl.cases.command(id, command).catch(({ status, code }) => `${status} ${code}`);

      expect([await actions(clerk), await actions(auditor)]).toEqual([['start', 'disable'], []]);
      expect([
        await refusal(auditor, { action: 'disable', item: 'assess' }),
        await refusal(clerk, { action: 'raise', item: 'waive' }),
        await refusal(clerk, { action: 'raise', item: 'assess' }),
        await refusal(clerk, { action: 'start', item: 'assess' }),
        await refusal(clerk, { action: 'start', item: 'nothing' }),
        await refusal(clerk, { action: 'set' }),
      ]).toEqual([
        '403 FORBIDDEN',
        '403 FORBIDDEN',
        '409 ITEM_NOT_READY',
        '400 INVALID_INPUT',
        '404 ITEM_NOT_FOUND',
        '400 INVALID_INPUT',
      ]);

      const start = { id: 'once', action: 'start', item: 'assess', inputs: { tag: 'by hand' } };
      await Promise.all([clerk.cases.command(id, start), clerk.cases.command(id, start)]);
      await clerk.cases.command(id, { action: 'set', variables: { closed: true } });
      expect([(await world.end({ id })).status, world.tags]).toEqual(['completed', ['by hand']]);
      expect(await refusal(clerk, { action: 'set', variables: { late: true } })).toBe('409 RUN_ENDED');
    });
  },
  () => ({ auth }),
);
