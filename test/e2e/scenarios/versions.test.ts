import { expect, test } from 'vitest';
import { call, DAY, row } from '../../../libs/machines/workflow/src/graphs.fixture.ts';
import { onEveryHost } from '../world.fixture.ts';

const auth = {
  tokens: [
    { secretRef: 'ada', user: 'ada', roles: ['admin'], groups: [] },
    { secretRef: 'cal', user: 'cal', roles: ['caller'], groups: [] },
  ],
};

const workflow = (...nodes) => JSON.stringify(row(...nodes));
const review = (group = 'finance') => ({ kind: 'human', approvers: [group], timeout_ms: DAY });

const process = (
  step,
) => `<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL" targetNamespace="t">
  <process id="payout" isExecutable="true">
    <startEvent id="begin"/><${step} id="check"/><endEvent id="finish"/>
    <sequenceFlow id="f1" sourceRef="begin" targetRef="check"/>
    <sequenceFlow id="f2" sourceRef="check" targetRef="finish"/>
  </process>
</definitions>`;

const plan = (step) => `<definitions xmlns="http://www.omg.org/spec/CMMN/20151109/MODEL" targetNamespace="t">
  <case id="payout"><casePlanModel id="root">
    <planItem id="check" definitionRef="work"/><${step} id="work"/>
  </casePlanModel></case>
</definitions>`;

onEveryHost(
  'versions',
  (world) => {
    const start = async (user, type, input) => world.end(await world.as(user).runs.start({ type, input }));
    const flow = (user, workflowRef) => start(user, 'workflow:run', { workflowRef });

    test.each([
      ['workflow:run', 'workflowRef', 'payout.json', workflow(call('a')), workflow(review(), call('a'))],
      ['process:start', 'processRef', 'payout.bpmn', process('task'), process('userTask')],
      ['case:start', 'caseRef', 'payout.cmmn', plan('task isBlocking="false"'), plan('humanTask')],
    ])(
      'a new human step closes earlier versions to callers of %s',
      async (type, key, file, before, after) => {
        await world.pawl.publish({ file, source: before });
        const { notices } = await world.pawl.publish({ file, source: after });

        expect((await start('cal', type, { [key]: 'payout@1' })).error).toMatchObject({
          code: 'FORBIDDEN',
          message: expect.stringContaining('payout@2 asks a person'),
        });
        expect(world.tags).toEqual([]);
        expect(notices.join()).toContain('Callers can no longer start payout@1');
        expect((await start('ada', type, { [key]: 'payout@1' })).status).toBe('completed');
      },
    );

    test('another definition cannot start a closed version either', async () => {
      const asking = (step) => process(step).replace('"payout"', '"refund"');
      await world.pawl.publish({ file: 'refund.bpmn', source: asking('task') });
      await world.pawl.publish({ file: 'refund.bpmn', source: asking('userTask') });
      const source = process('callActivity calledElement="refund@1"').replace('"payout"', '"desk"');
      await world.pawl.publish({ file: 'desk.bpmn', source });

      const { error } = await start('cal', 'process:start', { processRef: 'desk' });
      expect(error.message).toContain('refund@1 is closed');
    });

    test('a version that asks other people is closed, and one that asks the same stays open', async () => {
      const publish = (...nodes) => world.pawl.publish({ file: 'desk.json', source: workflow(...nodes) });
      await publish(review('clerks'), call('a'));
      await publish(review(), call('a'));
      expect((await publish(review(), call('b'))).notices).toEqual([
        expect.stringContaining('start desk@1, since'),
      ]);

      expect((await flow('cal', 'desk@1')).error.code).toBe('FORBIDDEN');
      const open = await world
        .as('cal')
        .runs.start({ type: 'workflow:run', input: { workflowRef: 'desk@2' } });
      expect(await world.tasks(open)).toMatchObject([{ groups: ['finance'] }]);
    });

    test('a draft runs for an admin alone, until it is published', async () => {
      const draft = { file: 'ship.json', source: workflow(call('draft')) };
      await world.pawl.publish({ file: 'ship.json', source: workflow(call('live')) });
      expect((await world.pawl.publish({ ...draft, stage: true })).version).toBe(2);

      await flow('cal', 'ship');
      expect((await flow('cal', 'ship@2')).error.message).toContain('is a draft');
      await flow('ada', 'ship@2');
      expect(world.tags).toEqual(['live', 'draft']);
      expect((await world.pawl.definitions.list()).find(({ ref }) => ref === 'ship')).toMatchObject({
        current: 1,
        versions: [{ version: 1 }, { version: 2, staged: true }],
      });

      await world.pawl.publish(draft);
      expect(await flow('cal', 'ship')).toMatchObject({ status: 'completed', ref: 'ship@2' });
    });
  },
  () => ({ auth }),
);
