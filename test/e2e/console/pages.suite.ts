import { join } from 'node:path';
import axe from 'axe-core';
import { expect, test } from 'vitest';
import { button, DESKTOP } from './desk.fixture.ts';
import { showcase } from './showcase.fixture.ts';

const PHONE = { width: 390, height: 780 };
/** A folder that gets a picture of each page, to look at. */
const PICTURES = process.env.PAWL_TEST_SCREENSHOTS;

export function pages({ world, open }) {
  test(
    'is accessible and fits its screen, in light and dark, on a desktop and a phone',
    { timeout: 240_000 },
    async () => {
      const { done, before, twice, after, unknown, failed, asking } = await showcase(world);
      const run = `/runs/${done.run.id}`;
      const tour = [
        ['inbox', '/inbox', 'Orders › Refund'],
        ['task', `/inbox/${before.task.id}`, 'What led to this'],
        ['task-edit', `/inbox/${before.task.id}`, 'What led to this', 'Edit'],
        ['task-twice', `/inbox/${twice.task.id}`, 'cleo approved', 'Reject'],
        ['task-after', `/inbox/${after.task.id}`, 'The result'],
        ['task-unknown', `/inbox/${unknown.task.id}`, 'Why it is unknown'],
        ['task-question', `/inbox/${asking.task.id}`, 'The question', 'Answer'],
        ['inbox-empty', '/inbox?age=day', 'No task matches'],
        ['runs', '/runs', 'payroll@1'],
        ['run', run, 'policy@1'],
        ['run-timeline', `${run}/timeline`, 'Waiting for a person'],
        ['run-events', `/runs/${failed.run.id}/events`, 'run.failed'],
        ['run-cancel', `/runs/${before.run.id}`, 'Approval of', 'Cancel run'],
        ['run-workflow', `/runs/${asking.run.id}`, 'Inside look_up'],
        ['start', '/start', 'Prompt'],
        ['definitions', '/definitions', 'payroll'],
        ['definition', '/definitions/agent/refund?against=1', 'Ask policy'],
        ['definition-workflow', '/definitions/workflow/claims', 'Inside look_up'],
        ['tools', '/tools', 'orders:refund'],
        ['fleet', '/fleet', 'Processes'],
        ['not-found', '/nowhere', 'There is nothing'],
      ];

      const faults = [];
      const stranger = await open();
      await stranger.getByLabel('Access token').waitFor();
      await stranger.evaluate(axe.source);
      faults.push(...(await inspect(stranger, 'sign-in')));

      const page = await open('ana', '/nowhere');
      await page.evaluate(axe.source);
      for (const [name, path, text, click] of tour) {
        await page.setViewportSize(name === 'inbox' ? PHONE : DESKTOP);
        await visit(page, path);
        await page.locator('main').getByText(text).first().waitFor();
        if (click) await button(page, click).click();
        faults.push(...(await inspect(page, name)));
      }
      expect(faults).toEqual([]);
    },
  );
}

/** Goes there without loading the console again, by way of a page that keeps nothing of the last. */
async function visit(page, path) {
  const go = (to) => page.evaluate((to) => history.pushState(null, '', to), to);
  await go('/nowhere');
  await page.getByText('There is nothing at this address').waitFor();
  await go(path);
}

/** Light on a desktop and dark on a phone cover both themes and both layouts. Pictures are taken of all four. */
async function inspect(page, name) {
  const faults = [];
  for (const [screen, viewport, checked] of [
    ['phone', PHONE, 'dark'],
    ['desktop', DESKTOP, 'light'],
  ]) {
    await page.setViewportSize(viewport);
    for (const colorScheme of PICTURES ? ['light', 'dark'] : [checked]) {
      const view = `${name}-${screen}-${colorScheme}`;
      await page.emulateMedia({ colorScheme });
      await page.locator('.loading').first().waitFor({ state: 'detached' });
      if (PICTURES) await page.screenshot({ path: join(PICTURES, `${view}.png`) });
      faults.push(...(await page.evaluate(findFaults)).map((fault) => `${view}: ${fault}`));
    }
  }
  return faults;
}

async function findFaults() {
  const { violations } = await window.axe.run({ preload: false, resultTypes: ['violations'] });
  const tooWide = [...document.querySelectorAll('html, main, .task, .queue, .table')].filter(
    ({ scrollWidth, clientWidth }) => scrollWidth > clientWidth,
  );
  return [
    ...violations.map(({ id, nodes }) => `${id} at ${nodes.map(({ target }) => target).join(', ')}`),
    ...tooWide.map(({ localName, className }) => `${localName}.${className} is too wide`),
  ];
}
