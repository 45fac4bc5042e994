import { readFile } from 'node:fs/promises';
import { sampleFile, samplePhoto } from '@pawl/fake-providers';
import { expect, test } from 'vitest';
import { calling, DONE, shop } from '../world.fixture.ts';
import { link, shows } from './desk.fixture.ts';

const SVG = '<svg xmlns="http://www.w3.org/2000/svg" onload="offend(\'ran\')"/>';

const widthsOfImages = (page) => () =>
  page.locator('.file img').evaluateAll((images) => images.map((image) => image.naturalWidth));

export function files({ world, open }) {
  test('a transcript shows images, and markup is only offered for download', async () => {
    world.handlers.set('look', () => ({ shot: samplePhoto('shot.png') }));
    const agent = await world.agent({ allowedToolNamespaces: ['shop'] }, [calling(shop('look')), DONE]);
    const prompt = [
      { type: 'text', text: 'See.' },
      samplePhoto(),
      sampleFile('<b>.svg', 'image/svg+xml', SVG),
    ];
    const run = await world.run(agent, { input: { prompt } });
    const page = await open('vera', `/runs/${run.id}`);

    await expect.poll(widthsOfImages(page)).toEqual([1, 1]);
    expect(await page.locator('main').innerText()).not.toContain('iVBOR');
    const [download] = await Promise.all([page.waitForEvent('download'), link(page, '<b>.svg').click()]);
    expect(await readFile(await download.path(), 'utf8')).toBe(SVG);
    const tab = await page.context().newPage();
    const address = await link(page, '<b>.svg').getAttribute('href');
    await Promise.all([tab.waitForEvent('download'), tab.goto(address).catch(() => undefined)]);
  });

  test("a task shows the image in its call's result", async () => {
    world.handlers.set('look', () => ({ shot: samplePhoto('shot.png') }));
    const gate = { approvalNamespaces: ['shop'], approvalMode: 'after', approvers: ['finance'] };
    const agent = await world.agent({ allowedToolNamespaces: ['shop'], ...gate }, [
      calling(shop('look')),
      DONE,
    ]);
    const [task] = await world.tasks(await world.begin(agent));
    const page = await open('ben', `/inbox/${task.id}`);

    await shows(page, 'shot.png');
    await expect.poll(widthsOfImages(page)).toEqual([1]);
  });
}
