import { expect, test } from 'vitest';
import {
  file,
  flow,
  model,
  service,
  tag,
  user,
} from '../../../libs/machines/bpmn/reader/src/model.fixture.ts';
import {
  call,
  caseFile,
  event,
  extension,
  item,
} from '../../../libs/machines/cmmn/reader/src/cases.fixture.ts';
import { onEveryHost } from '../world.fixture.ts';

const auth = {
  tokens: [
    { secretRef: 'ROOT', user: 'root', groups: ['finance', 'desk', 'approvers'], roles: ['admin'] },
    { secretRef: 'SHOP', user: 'shop', groups: [], roles: ['caller'] },
  ],
};
const pay = service('pay', 'pay:send', { tag: 'for ${amount}' }, {});
const calls = (calledElement) => tag('callActivity', { id: 'call', calledElement });
const refusal = (request) =>
  request.then(
    () => 'accepted',
    ({ status, message }) => `${status} ${message}`,
  );

onEveryHost(
  'human steps of processes and cases',
  (world) => {
    const startProcess = (input) => world.as('shop').runs.start({ type: 'process:start', input });
    const startCase = (input) => world.as('shop').runs.start({ type: 'case:start', input });
    async function answer(run, group, value) {
      await expect.poll(async () => (await world.tasks(run))[0].groups).toEqual([group]);
      return world.pawl.tasks.reply((await world.tasks(run))[0].id, { value });
    }

    test('a process that another in its file calls cannot be started by itself', async () => {
      const source = file(
        tag('process', { id: 'refund' }, user('ask', 'finance'), calls('payout'), flow('ask call')),
        tag('process', { id: 'payout' }, pay),
        tag('process', { id: 'beside' }, tag('task', { id: 'idle' })),
      );
      await world.pawl.publish({ file: 'a.bpmn', source });
      const input = { processRef: 'refund', variables: { amount: 10 } };
      expect((await world.end(await startProcess({ ...input, processId: 'payout' }))).error).toEqual({
        code: 'INVALID_INPUT',
        message: expect.stringContaining('You can start: refund, beside'),
      });
      expect((await world.end(await startProcess({ ...input, processId: 'beside' }))).status).toBe(
        'completed',
      );

      const run = await startProcess(input);
      await answer(run, 'finance', {});
      expect([(await world.end(run)).status, world.tags]).toEqual(['completed', ['for 10']]);
    });

    test('neither a message nor a later task changes the amount that finance approved', async () => {
      const wait = tag('receiveTask', { id: 'wait', messageRef: 'message.shipped' });
      const source = model(
        'order',
        user('ask', 'finance'),
        wait,
        user('note', 'desk'),
        pay,
        flow('ask wait note pay'),
      );
      await world.pawl.publish({ file: 'a.bpmn', source });
      const run = await startProcess({ processRef: 'order', variables: { key: 7 } });
      await answer(run, 'finance', { amount: 10 });
      await world
        .as('shop')
        .message({ name: 'shipped', correlationKey: 7, runId: run.id, variables: { amount: 99_999 } });
      await answer(run, 'desk', { amount: 11 });
      expect([(await world.end(run)).warnings.length, world.tags]).toEqual([2, ['for 10']]);
    });

    test('a task of a called process cannot change it either, and stays open for another reply', async () => {
      const source = file(
        tag('process', { id: 'outer' }, user('ask', 'finance'), calls('inner'), flow('ask call')),
        tag('process', { id: 'inner' }, user('note', 'desk'), pay, flow('note pay')),
      );
      await world.pawl.publish({ file: 'a.bpmn', source });
      const run = await startProcess({ processRef: 'outer' });
      await answer(run, 'finance', { amount: 10 });
      expect(await refusal(answer(run, 'desk', { amount: 11 }))).toMatch(
        /^400 .*note cannot change "amount"/,
      );
      await answer(run, 'desk', { seen: true });
      expect([(await world.end(run)).status, world.tags]).toEqual(['completed', ['for 10']]);
    });

    test("only an admin overrules a case's human task, and a start cannot answer for it", async () => {
      const review = item(
        'humanTask',
        'review',
        { 'camunda:candidateGroups': 'finance' },
        extension('mapping', {}, {}, { covered: 'covered' }),
      );
      const payout = call('payout', 'pay:send', { tag: 'claim' }, { entry: { if: '= covered = true' } });
      await world.pawl.publish({ file: 'a.cmmn', source: caseFile([review, payout], { id: 'cover' }) });
      const early = await world.end(await startCase({ caseRef: 'cover', variables: { covered: true } }));
      expect(early.error).toEqual({ code: 'INVALID_INPUT', message: expect.stringContaining('"covered"') });

      const run = await startCase({ caseRef: 'cover', variables: { covered: false } });
      await answer(run, 'finance', { covered: false });
      const overrule = { action: 'set', variables: { covered: true } };
      expect([await refusal(world.as('shop').cases.command(run.id, overrule)), world.tags]).toEqual([
        expect.stringMatching(/^403 .*Only an admin/),
        [],
      ]);
      await world.pawl.cases.command(run.id, overrule);
      expect([(await world.end(run)).status, world.tags]).toEqual(['completed', ['claim']]);
    });

    test('an item that a case ends takes the question about its call out of the inbox', async () => {
      world.handlers.set('letter', () => Promise.reject(new Error('The line broke.')));
      const items = [
        call('post', 'mail:post', { tag: 'letter' }, { exit: 'stop.occur' }),
        event('stop'),
        event('close'),
      ];
      await world.pawl.publish({ file: 'a.cmmn', source: caseFile(items, { id: 'letters' }) });
      const run = await startCase({ caseRef: 'letters' });
      const [task] = await world.tasks(run);
      await world.pawl.cases.command(run.id, { action: 'raise', item: 'stop' });
      expect(await refusal(world.pawl.tasks.approve(task.id))).toMatch(/^409 /);
      await world.pawl.cases.command(run.id, { action: 'raise', item: 'close' });
      expect([(await world.end(run)).status, world.tags]).toEqual(['completed', ['letter']]);
    });
  },
  () => ({ auth }),
);
