import { expect, test } from 'vitest';
import { button, link, shows } from './desk.fixture.ts';
import { BOARD, publishClaims } from './workflow.fixture.ts';

export function workflows({ world, open }) {
  const marksOf = (page) =>
    page
      .locator('.shape')
      .evaluateAll((shapes) =>
        Object.fromEntries(
          shapes.map((shape) => [shape.firstChild.textContent, shape.querySelector('.stamp')?.title ?? '']),
        ),
      );

  test('a workflow is drawn, started from the form, answered in the inbox, and shows its path and board', async () => {
    await publishClaims(world);
    const page = await open('ana', '/definitions/workflow/claims');
    await page.getByRole('button', { name: 'review human' }).click();
    await shows(page, 'How much do we pay?', 'dialog');
    await button(page, 'Close').click();

    await link(page, 'Start a run').click();
    await page.getByLabel('Board').fill(JSON.stringify(BOARD));
    await button(page, 'Start').click();
    const twice = 'Done, entered 2 times';
    const looked = { look_up: 'Done', order: twice, price: twice, found: twice, give_up: '' };
    await expect
      .poll(() => marksOf(page))
      .toEqual({ ...looked, size: 'Done', review: 'Under way', settled: '' });
    expect(await page.locator('.board').innerText()).toMatch(/claimed\s+76\s+prices\s+\[\s+38,\s+38\s+\]/);

    const ben = await open('ben');
    await shows(ben, 'How much do we pay?', '.task');
    await button(ben, 'Answer').click();
    await ben.getByLabel('Your answer').fill('42');
    await button(ben, 'Send the answer').click();

    await expect
      .poll(() => marksOf(page))
      .toEqual({ ...looked, size: twice, review: 'Done', settled: 'Done' });
    expect(await page.locator('small.taken').allInnerTexts()).toEqual(['claimed > 50', 'default', 'replied']);
    expect(await page.locator('.board').innerText()).toMatch(/claimed\s+42/);
  });

  test('a large graph is drawn only when asked', async () => {
    const cases = Array.from({ length: 100 }, (_, value) => ({
      when: { op: 'eq', key: 'n', value },
      goto: 'end',
    }));
    const nodes = {
      pick: { kind: 'branch', cases, default: 'end' },
      end: { kind: 'halt', status: 'completed' },
    };
    const run = await world.flow({ start: 'pick', nodes }, { board: { n: 7 } });
    const page = await open('vera', `/runs/${run.id}`);
    await button(page, 'Draw it').click();
    await shows(page, 'n = 7', 'small.taken');
  });
}
