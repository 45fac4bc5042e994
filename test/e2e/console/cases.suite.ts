import { expect, test } from 'vitest';
import {
  call,
  caseFile,
  event,
  item,
  milestone,
  stage,
  timer,
  todo,
} from '../../../libs/machines/cmmn/reader/src/cases.fixture.ts';
import { shows } from './desk.fixture.ts';

export function cases({ world, open }) {
  test("a case shows its items' states, and its starter starts one, raises an event and sets variables", async () => {
    const source = caseFile([
      stage('intake', { name: 'Intake' }, [
        call('order', 'shop:do', { tag: undefined }, { name: '<b>Order</b>', manual: true, required: true }),
        item('humanTask', 'inspect', { name: 'Inspect', applicable: true }),
        todo('file', { name: 'File it', entry: 'arrived.occur' }),
      ]),
      milestone('paid', { name: 'Paid', entry: { if: '= paid' } }),
      event('arrived', { name: 'Arrived' }),
      timer('late', 'P7D', { name: 'Late' }),
    ]);
    await world.pawl.publish({ file: 'claim.cmmn', source });
    const run = await world.pawl.runs.start({ type: 'case:start', input: { caseRef: 'claim' } });
    const page = await open('ana', `/runs/${run.id}`);
    const dialog = page.getByRole('dialog');
    const has = (label) => page.getByRole('group', { name: label, exact: true }).waitFor();
    const act = async (button, field, value, confirm) => {
      await page.getByRole('button', { name: button }).click();
      if (field) await dialog.getByLabel(field).first().fill(value);
      await dialog.getByRole('button', { name: confirm, exact: true }).click();
    };

    await has('Inspect, discretionary');
    await act('Raise Arrived', undefined, undefined, 'Raise');
    await has('File it, active');
    await act('Start <b>Order</b>', 'Tag', 'glass', 'Start');
    await has('<b>Order</b>, completed');
    await act('Set variables', 'Variables to add or replace', '{"paid":true}', 'Set');
    await has('Paid, completed');
    await shows(page, 'did glass', '.board');
    expect(world.tags).toEqual(['glass']);
  });
}
