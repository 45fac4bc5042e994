import { expect, test } from 'vitest';
import { many, model, service } from '../../../libs/machines/bpmn/reader/src/model.fixture.ts';
import { call, caseFile, event, item, stage } from '../../../libs/machines/cmmn/reader/src/cases.fixture.ts';
import { calling, DONE, onEveryHost, pay, toolError } from '../world.fixture.ts';

const use = (...ids) => calling(...ids.map((id) => ({ name: `case__${id}`, args: {} })));
const runs = (id, agentRef, options?) => call(id, 'agent:run', { agentRef, prompt: 'Go.' }, options);
const payout = (options?) => call('payout', 'pay:send', { tag: 'claim' }, options);
const price = (model, outputPerMillion) => ({
  provider: 'anthropic',
  model,
  inputPerMillion: 0,
  outputPerMillion,
});
const PRICES = [price('dear', 5000), price('free', 0)];
const BY_HAND = { manual: true };
const inStage = (...items) => stage('work', { ...BY_HAND, autoComplete: true }, items);

onEveryHost(
  'what an agent starts through its case',
  (world) => {
    let models = 0;
    async function publishCase(items) {
      const id = `case${++models}`;
      await world.pawl.publish({ file: 'a.cmmn', source: caseFile(items, { id, autoComplete: true }) });
      return id;
    }
    async function inProcess(element) {
      const processRef = `process${++models}`;
      await world.pawl.publish({ file: 'a.bpmn', source: model(processRef, element) });
      return item('processTask', 'work', { ...BY_HAND, processRef });
    }
    const inCase = async (...items) =>
      item('caseTask', 'work', { ...BY_HAND, caseRef: await publishCase(items) });
    async function open(fields, script, ...items) {
      const agent = await world.agent({ mode: 'case', approvers: ['finance'], ...fields }, script);
      const caseRef = await publishCase([runs('agent', agent), ...items]);
      return { agent, ...(await world.pawl.runs.start({ type: 'case:start', input: { caseRef } })) };
    }

    test.each([
      ['a task of a stage', { approvalNamespaces: ['pay'] }, () => inStage(payout())],
      ['a task of a stage, by its item', { approvalNamespaces: ['case:payout'] }, () => inStage(payout())],
      [
        'a task of a stage, although it only reviews its own calls',
        { approvalNamespaces: ['pay'], approvalMode: 'after' },
        () => inStage(payout()),
      ],
      [
        'a task of a process',
        { approvalNamespaces: ['pay'] },
        () => inProcess(service('p', 'pay:send', { tag: 'claim' }, {})),
      ],
      ['a task of another case', { approvalNamespaces: ['pay'] }, () => inCase(payout())],
      [
        'the call of an agent in a stage',
        { approvalNamespaces: ['pay'] },
        async () =>
          inStage(
            runs(
              'payer',
              await world.agent({ allowedToolNamespaces: ['pay'] }, [calling(pay('claim')), DONE]),
            ),
          ),
      ],
    ])("the agent's gate holds %s", async (_, gate, work) => {
      const run = await open(gate, [use('work'), DONE], await work());
      const [task] = await world.tasks(run);
      expect([task.call, task.groups, world.tags]).toEqual([
        { tool: 'pay:send', args: { tag: 'claim' } },
        ['finance'],
        [],
      ]);
      await world.pawl.tasks.approve(task.id);
      expect([(await world.end(run)).status, world.tags]).toEqual(['completed', ['claim']]);
    });

    test('a rejection inside a stage fails the agent, which is not told that the stage went well', async () => {
      const run = await open({ approvalNamespaces: ['pay'] }, [use('work'), DONE], inStage(payout()));
      await world.pawl.tasks.reject((await world.tasks(run))[0].id);
      expect([(await world.end(run)).error.code, world.tags, world.requests(run.agent).length]).toEqual([
        'AGENT_REJECTED',
        [],
        1,
      ]);
    });

    test('an approved item that throws is not tried again unasked', async () => {
      world.handlers.set('claim', () => Promise.reject(new Error('The line broke.')));
      const run = await open({ approvalNamespaces: ['pay'] }, [use('payout'), DONE], payout(BY_HAND));
      await world.pawl.tasks.approve((await world.tasks(run))[0].id);
      await expect.poll(async () => (await world.tasks(run))[0].kind).toBe('unknown-outcome');
      expect(world.tags).toEqual(['claim']);
      await world.pawl.runs.cancel(run.id);
    });

    test('an approved item that is reactivated needs another approval', async () => {
      world.handlers.set('claim', toolError('DECLINED'));
      const stay = event('stay', { required: true });
      const run = await open(
        { approvalNamespaces: ['case:payout'] },
        [use('payout'), DONE],
        payout(BY_HAND),
        stay,
      );
      await world.pawl.tasks.approve((await world.tasks(run))[0].id);
      await expect.poll(() => world.requests(run.agent)).toHaveLength(2);
      await world.pawl.cases.command(run.id, { action: 'reactivate', item: 'payout' });
      expect([(await world.tasks(run))[0].kind, world.tags]).toEqual(['approval', ['claim']]);
      await world.pawl.runs.cancel(run.id);
    });

    test('a gate that misspells its item is an AGENT_SPEC_ERROR', async () => {
      const run = await open({ approvalNamespaces: ['case:payuot'] }, [use('payout'), DONE], payout(BY_HAND));
      expect([(await world.end(run)).error, world.tags]).toEqual([
        { code: 'AGENT_SPEC_ERROR', message: expect.stringContaining('Did you mean case:payout?') },
        [],
      ]);
    });

    const costly = (fields = {}) =>
      world.agent(fields, [{ ...DONE, usage: { inputTokens: 200, outputTokens: 50 } }]);
    const EIGHT = [...'abcdefgh'];

    test('maxTotalTokens covers the agents that it starts one by one, and the case counts them once', async () => {
      const helper = await costly();
      const script = [...EIGHT.map((id) => use(id)), DONE];
      const run = await open(
        { maxTotalTokens: 1000, maxIterations: 10 },
        script,
        ...EIGHT.map((id) => runs(id, helper, BY_HAND)),
      );
      const { error, usage } = await world.end(run);
      expect([error?.code, world.requests(helper).length]).toEqual(['AGENT_TOKEN_BUDGET', 4]);
      expect(usage.outputTokens).toBe(4 * 50 + 4 * 5);
    });

    test('maxCost covers them too', async () => {
      const helper = await costly({ name: 'dear' });
      const script = [...EIGHT.map((id) => use(id)), DONE];
      const run = await open(
        { name: 'free', maxCost: 1, maxIterations: 10 },
        script,
        ...EIGHT.map((id) => runs(id, helper, BY_HAND)),
      );
      expect([(await world.end(run)).error?.code, world.requests(helper).length]).toEqual([
        'AGENT_COST_BUDGET',
        4,
      ]);
    });

    const inTurn = (helper) =>
      EIGHT.map((id, index) => runs(id, helper, index ? { entry: `${EIGHT[index - 1]}.complete` } : {}));
    test.each([
      ['a stage', (helper) => inStage(...inTurn(helper))],
      ['another case', (helper) => inCase(...inTurn(helper))],
      [
        'a process',
        (agentRef) =>
          inProcess(
            service(
              'p',
              'agent:run',
              { agentRef, prompt: 'Go.' },
              {},
              many(undefined, { count: '8', sequential: true }),
            ),
          ),
      ],
    ])('the agents of %s share the part that it was granted', async (_, work) => {
      const helper = await costly();
      const run = await open({ maxTotalTokens: 1000 }, [use('work'), DONE], await work(helper));
      await expect.poll(() => world.requests(run.agent)).toHaveLength(2);
      expect([world.requests(helper).length, world.results(run.agent)]).toEqual([
        2,
        [expect.stringContaining('AGENT_TOKEN_BUDGET')],
      ]);
      await world.end(run);
    });
  },
  () => ({ prices: PRICES }),
);
