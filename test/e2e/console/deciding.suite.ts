import { expect, test } from 'vitest';
import { calling, DONE, pay } from '../world.fixture.ts';
import { button, GATED, REFUND, refund, shows } from './desk.fixture.ts';

const PHONE = { viewport: { width: 390, height: 800 }, hasTouch: true, isMobile: true };

export function deciding({ world, open, held }) {
  const argsOf = async (run) => (await world.end(run), await world.events(run, 'tool.requested'))[0].args;

  test('an amount that could mean two things is refused, and a plain one is shown before it is sent', async () => {
    const { run, path } = await held(refund({ amount: 42 }));
    const page = await open('ben', path);
    await button(page, 'Edit').click();
    const enter = async (amount) => {
      await page.getByLabel('Amount').selectText();
      await page.keyboard.type(amount);
      await page.keyboard.press('Enter');
    };
    for (const amount of ['19,50', '19 50', '42/2', '1.000,50']) {
      await enter(amount);
      await shows(page, 'at most one point');
      expect(await page.getByLabel('Amount').inputValue()).toBe(amount);
    }

    await enter('19.50');
    await shows(page, '42 → 19.50');
    expect(await world.events(run, 'task.decided')).toEqual([]);
    await page.keyboard.press('Enter');
    expect(await argsOf(run)).toEqual({ ...REFUND, amount: 19.5 });
  });

  test('what is typed before a field is chosen changes nothing, and Enter breaks no line of an id', async () => {
    const { run, path } = await held();
    const page = await open('ben', path);
    await button(page, 'Edit').waitFor();
    for (const key of ['e', '3', '0', 'Enter', 'Control+Enter']) await page.keyboard.press(key);
    expect(await page.getByLabel('Order ID').inputValue()).toBe(REFUND.orderId);

    await page.getByLabel('Order ID').fill('A-7');
    await page.keyboard.press('Enter');
    await shows(page, '"A-1042" → "A-7"');
    await button(page, 'Approve with changes').click();
    expect(await argsOf(run)).toEqual({ ...REFUND, orderId: 'A-7' });
  });

  test.each([
    ['clicks', {}, (page, x, y) => page.mouse.click(x, y)],
    ['taps', PHONE, (page, x, y) => page.touchscreen.tap(x, y)],
  ])('impatient %s decide one task', async (_, device, press) => {
    const [first, second] = [await held(pay('first')), await held(pay('second'))];
    const page = await open('ben', first.path, device);
    await page.locator('.tasks li').nth(1).waitFor({ state: 'attached' });
    await button(page, 'Approve').click();
    const { x, y, height } = await button(page, 'Yes, approve').boundingBox();
    // The page's timers stand still, so that the presses are 0.6 s apart however busy the machine is.
    await page.clock.install();
    await page.clock.pauseAt(Date.now() + 1000);
    const tick = () => page.clock.runFor(10);

    await press(page, x + 20, y + height / 2);
    await expect.poll(() => tick().then(() => page.locator('.task').innerText())).toContain('second');
    for (let presses = 0; presses < 4; presses++) {
      await page.clock.runFor(600);
      await press(page, x + 20, y + height / 2);
      expect(await page.locator('.task form').count()).toBe(0);
    }

    await page.clock.resume();
    await button(page, 'Reject').click();
    await button(page, 'Yes, reject').click();
    await Promise.all([world.end(first.run), world.end(second.run)]);
    expect(world.tags).toEqual(['first']);
  });

  test('invisible characters in the arguments are named, also where they are all that there is', async () => {
    const { path } = await held(refund({ orderId: 'A\u200B-1\u{E0041}', reason: '\uFEFF' }));
    const page = await open('ben', path);
    for (const name of ['U+200B', 'U+E0041', 'U+FEFF']) await shows(page, name, '.task');
  });

  test("a review shows all of the turn's calls", async () => {
    const turns = [calling(pay('large'), pay('small')), DONE];
    const [task] = await world.tasks(
      await world.begin(await world.agent({ ...GATED, approvalMode: 'after' }, turns)),
    );
    const page = await open('ben', `/inbox/${task.id}`);
    for (const text of ['2 calls: Pay › Send', 'did large', 'did small']) await shows(page, text, '.task');
  });
}
