import { readFile } from 'node:fs/promises';
import { expect, test } from 'vitest';
import { model, tag } from '../../../libs/machines/bpmn/reader/src/model.fixture.ts';
import { shows } from './desk.fixture.ts';

const CLAIM = new URL('../../../examples/claim-process/definitions/claim.bpmn', import.meta.url);

export function processes({ world, open }) {
  const start = async (source, variables) => {
    const { ref } = await world.pawl.publish({ file: 'model.bpmn', source });
    return world.pawl.runs.start({ type: 'process:start', input: { processRef: ref, variables } });
  };

  test("a process is drawn from its file's diagram, and its token moves as it runs", async () => {
    await world.agent({ name: 'assessor' }, [{ text: 'Storms are covered.' }]);
    const run = await start(await readFile(CLAIM, 'utf8'), {
      claim: 'C-7',
      policy: 'H-12',
      amount: 900,
      damage: 'Storm.',
    });
    const page = await open('vera', `/runs/${run.id}`);
    const marks = () =>
      page
        .locator('.bpmn .marked')
        .evaluateAll((shapes) => shapes.map((shape) => shape.ariaLabel).toSorted());
    const behind = ['Assess the claim, done', 'Claim filed, done'];
    await expect.poll(marks).toEqual([...behind, 'Decide on the payout, under way, 1 token']);
    await shows(page, 'Storms are covered.', '.board');

    await world.pawl.message({ name: 'claim-withdrawn', correlationKey: 'C-7' });
    await expect
      .poll(marks)
      .toEqual([...behind, 'Closed, done', 'Decide on the payout, interrupted', 'Withdrawn, done']);
  });

  test('a process without a diagram is laid out', async () => {
    const run = await start(model('_plain.v1', tag('task', { id: 'a', name: '<b>File it</b>' })));
    await shows(await open('vera', `/runs/${run.id}`), '<b>File it</b>', '.shape.marked');
  });
}
