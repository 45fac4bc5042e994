import { expect, test } from 'vitest';
import { mail, pay } from '../world.fixture.ts';
import { button, link, REFUND, refund, shows } from './desk.fixture.ts';

export function inbox({ world, open, held }) {
  const decisionsOf = (run) => world.events(run, 'task.decided');
  const rowsOf = (page) => page.locator('.tasks li').count();

  test('a task arrives live, and a claim keeps others out for as long as its holder is active', async () => {
    const [ben, cleo] = await Promise.all([open('ben'), open('cleo')]);
    await Promise.all([ben, cleo].map((page) => shows(page, 'You are all caught up')));
    const { run } = await held();
    await shows(ben, 'This has not happened yet.');

    await button(ben, 'Claim').click();
    await shows(cleo, 'ben has claimed this');
    expect(await button(cleo, 'Approve').count()).toBe(0);

    await ben.keyboard.press('Shift');
    await expect.poll(() => world.events(run, 'task.renewed')).toMatchObject([{ by: 'ben' }]);
    await button(cleo, 'Approve').waitFor();
    expect(await world.events(run, 'task.lapsed')).toHaveLength(1);
  });

  test('of two people who edit and approve at once, one wins and the other is told who', async () => {
    const { run, path } = await held();
    const amounts = { ben: 2, cleo: 3 };
    const pages = {};
    const { promise: together, arrive } = barrier(2);
    for (const [name, amount] of Object.entries(amounts)) {
      const page = (pages[name] = await open(name, path));
      await page.route('**/approve', (route) => (arrive(), together.then(() => route.continue())));
      await button(page, 'Edit').click();
      await page.getByLabel('Amount').fill(String(amount));
      await button(page, 'Review changes').click();
    }
    await Promise.all(Object.values(pages).map((page) => button(page, 'Approve with changes').click()));
    await world.end(run);

    const [{ by: winner }, ...others] = await decisionsOf(run);
    expect(others).toEqual([]);
    expect(await world.events(run, 'tool.requested')).toMatchObject([
      { args: { ...REFUND, amount: amounts[winner] } },
    ]);
    await shows(pages[winner], 'You are all caught up');
    await shows(pages[winner === 'ben' ? 'cleo' : 'ben'], `This task is closed: ${winner} approved it.`);
  });

  test('nobody approves an edit that they have not read', async () => {
    const { run, task, path } = await held(refund(), { approvalsRequired: 2 });
    const page = await open('cleo', path);
    await button(page, 'Approve').click();
    await shows(page, 'It needs 1 more approval after yours.');

    await world.as('ben').tasks.approve(task.id, { args: { ...REFUND, amount: 4 } });
    await shows(page, 'ben changed the details while you had this open.');
    expect(await page.locator('.changed').innerText()).toMatch(/Amount\s+4\s+Was:\s+1/);
    expect(await page.getByRole('button', { name: /approve/i, disabled: false }).count()).toBe(0);

    await button(page, 'I have read the changes').click();
    await button(page, 'Approve').click();
    await button(page, 'Yes, approve').click();
    expect((await world.end(run)).status).toBe('completed');
  });

  test('a queue is worked through by keyboard alone', async () => {
    const all = [];
    for (const tag of ['first', 'second', 'third', 'fourth']) all.push(await held(pay(tag)));
    const page = await open('ben');
    const on = async (tag, ...keys) => {
      await shows(page, tag, '.task');
      for (const key of keys) await page.keyboard.press(key);
    };
    await on('first', 'j');
    await on('second', 'k');
    await on('first', 'r', 'Escape', 'Control+a', 'a', 'Enter');
    await on('second', 's', ...'ask', 'Enter');
    await on('third', 'e', 'Control+a', ...'less', 'Control+Enter', 'Enter');
    await on('fourth', 'r', 'Enter');
    await shows(page, 'You are all caught up');

    await Promise.all(all.map(({ run }) => world.end(run)));
    expect((await Promise.all(all.map(({ run }) => decisionsOf(run)))).flat()).toMatchObject([
      { verdict: 'approved' },
      { verdict: 'revised', comment: 'ask' },
      { verdict: 'approved' },
      { verdict: 'rejected' },
    ]);
    expect(world.tags).toEqual(['first', 'less']);
  });

  test('a person keeps their comment and their place while others take and decide tasks', async () => {
    const all = [];
    for (const tag of ['skipped', 'contested', 'taken', 'free']) all.push(await held(pay(tag)));
    const [, contested, taken] = all;
    const page = await open('ben', contested.path);
    const cleo = world.as('cleo').tasks;
    await link(page, 'free').waitFor();
    await button(page, 'Reject').click();
    await page.keyboard.type('Not ');

    await cleo.claim(contested.task.id);
    await shows(page, 'cleo has claimed this');
    // As shortcuts, these would approve the next task.
    await page.keyboard.type('jam');
    await page.keyboard.press('Control+Enter');
    await cleo.approve(contested.task.id, {});
    await shows(page, 'This task is closed: cleo approved it.');
    expect(await page.getByLabel('Comment').inputValue()).toBe('Not jam');
    expect(await button(page, 'Yes, reject').isDisabled()).toBe(true);

    await expect.poll(() => rowsOf(page)).toBe(3);
    await cleo.claim(taken.task.id);
    await shows(page, 'cleo', '.tasks');
    await button(page, 'Next task').click();
    await shows(page, 'free', '.task');
  });

  test('a double click decides nothing, nor does an edit that breaks the schema', async () => {
    const { run, path } = await held();
    const page = await open('ben', path);
    await button(page, 'Approve').dblclick();
    await button(page, 'Cancel').click();
    await button(page, 'Edit').click();
    await page.getByLabel('Amount').fill('-5');
    await page.getByLabel('Reason').fill('Late');
    await button(page, 'Review changes').click();
    expect(await page.locator('input:user-invalid').count()).toBe(1);
    expect(await decisionsOf(run)).toEqual([]);
  });

  test('a person supplies the result of a call whose outcome is unknown', async () => {
    world.handlers.set('letter', () => Promise.reject(new Error('socket hang up')));
    const { agent, run, path } = await held(mail('letter'));
    const page = await open('ben', path);
    await shows(page, 'This may or may not have happened.');
    await button(page, 'It happened').click();
    await page.getByLabel('The result').fill('Posted on Monday');
    await button(page, 'Record the result').click();
    await world.end(run);
    expect(world.results(agent)).toEqual(['Posted on Monday']);
    expect(world.tags.filter((tag) => tag === 'letter')).toHaveLength(1);
  });

  test('a form is made from nested objects, lists and choices, and leaves the rest as it was', async () => {
    const more = {
      note: 'one\r\ntwo',
      gift: false,
      to: { city: 'Ghent', zip: 9000 },
      tags: ['a', 'b'],
      none: null,
    };
    const { run, path } = await held(refund(more));
    const page = await open('ben', path);
    await button(page, 'Edit').click();
    await page.getByLabel('Gift').selectOption('Yes');
    await page.getByLabel('City').fill('Liège');
    await button(page, 'Remove Tags 1').click();
    await button(page, 'Add to Tags').click();
    await page.getByRole('textbox', { name: 'Tags 2' }).fill('c');
    await button(page, 'Review changes').click();
    await button(page, 'Approve with changes').click();
    await world.end(run);
    expect((await world.events(run, 'tool.requested'))[0].args).toEqual({
      ...REFUND,
      ...more,
      ...{ gift: true, to: { city: 'Liège', zip: 9000 }, tags: ['b', 'c'] },
    });
  });

  test('an admin reassigns a task, and lists filter by group and age', async () => {
    const { path } = await held();
    await held(pay('other'));
    const [ana, cleo] = await Promise.all([open('ana', path), open('cleo')]);
    await button(ana, 'Reassign').click();
    await ana.getByLabel('Groups').fill('legal');
    await button(ana.getByRole('dialog'), 'Reassign').click();
    await shows(ana, 'Only people in legal can decide this.');

    await expect.poll(() => rowsOf(cleo)).toBe(2);
    expect(await button(cleo, 'Reassign').count()).toBe(0);
    await cleo.getByLabel('Group').selectOption('legal');
    await expect.poll(() => rowsOf(cleo)).toBe(1);
    await link(cleo, 'Orders › Refund').waitFor();
    await cleo.getByLabel('Age').selectOption('Over an hour old');
    await shows(cleo, 'No task matches');
  });

  test('a task that opened while the stream was away appears when it is back', async () => {
    const page = await open('ben', '/healthz');
    await page.route('**/v1/task-events', (route) => route.abort());
    await page.goto('/');
    await shows(page, 'Reconnecting…');
    await shows(page, 'You are all caught up');
    await held();
    await page.unrouteAll();
    await shows(page, 'Orders › Refund');
  });
}

function barrier(count) {
  let arrive;
  const promise = new Promise((resolve) => (arrive = () => --count === 0 && resolve()));
  return { promise, arrive };
}
