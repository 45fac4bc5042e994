import { expect, test } from 'vitest';
import { calling, delegate, DONE, shop } from '../world.fixture.ts';
import { button, link, shows } from './desk.fixture.ts';

const SHOP = { allowedToolNamespaces: ['shop'] };
const MARKUP = `<img src=x onerror="window.ran=1"><script>window.ran=1</script><a href="javascript:window.ran=1">go</a>`;

export function runs({ world, open, held, offences }) {
  test('a run shows what it cost, and that its call waits for a quota', async () => {
    const agent = await world.agent({ ...SHOP, model: 'scarce' }, [calling(shop('once')), DONE]);
    const run = await world.begin(agent);
    const page = await open('vera', `/runs/${run.id}`);
    await shows(page, 'This run has a call on model.anthropic, where a quota holds back 1 call.');
    await shows(page, '0.07', '.totals');
    await world.pawl.runs.cancel(run.id);
    await link(page, 'Runs').click();
    await shows(page, '0.07', `tr:has-text("${run.id}")`);
  });

  test("a run's transcript shows its compaction, with the summary as text", async () => {
    const agent = await world.agent({ contextTokens: 600 }, ({ system }) =>
      system.startsWith('You summarise') ? { text: '<b>Chatter.</b>' } : DONE,
    );
    await world.run(agent, { conversationId: agent, input: { prompt: 'Well. '.repeat(400) } });
    const run = await world.run(agent, { conversationId: agent });
    const page = await open('vera', `/runs/${run.id}`);
    await shows(page, 'Compacted');
    await page.getByText('Summary of the earlier messages').click();
    await shows(page, '<b>Chatter.</b>');
  });

  test('a run is started from the form, followed live, and forked', async () => {
    const agent = await world.agent(SHOP, [
      { text: 'Let me look.', ...calling(shop('slow')) },
      { text: 'All is well.' },
    ]);
    const release = world.hold('slow');
    const page = await open('ana', '/start');
    await page.getByRole('combobox', { name: 'Agent', exact: true }).fill(agent);
    await page.getByLabel('Prompt').fill('How is it?');
    await button(page, 'Start').click();
    await shows(page, 'Let me look.');
    await shows(page, 'Running', '.page-head');

    release();
    await shows(page, 'did slow');
    await shows(page, 'All is well.');
    await shows(page, 'Completed', '.page-head');
    await shows(page, '20 / 10', '.totals');
    await link(page, 'Timeline').click();
    await expect
      .poll(() => page.locator('.waterfall .line').allInnerTexts())
      .toEqual([agent, 'shop:do', agent]);

    await link(page, 'Transcript').click();
    await page.locator('.step', { hasText: 'did slow' }).getByRole('button', { name: /Fork/ }).click();
    await button(page, 'Fork').click();
    await shows(page, 'Forked here');
    await shows(page, 'Completed', '.page-head');
    expect((await world.pawl.runs.list({ ref: agent })).items).toHaveLength(2);
  });

  test("the model's text appears as it is written", async () => {
    let listen, finish;
    const listening = new Promise((resolve) => (listen = resolve));
    const finished = new Promise((resolve) => (finish = resolve));
    const turn = { text: '<b>First</b> half, then the other', midway: () => finished };
    const run = await world.begin(await world.agent({}, () => listening.then(() => turn)));
    const page = await open('vera', '/runs');
    page.on('response', (response) => response.url().endsWith('/text') && listen());
    await link(page, run.id).click();
    await shows(page, '<b>First</b>', '.writing');
    expect(await page.locator('main').innerText()).not.toContain('the other');

    finish();
    await shows(page, 'Completed', '.page-head');
    await shows(page, turn.text);
    expect(await page.locator('.writing').count()).toBe(0);
  });

  test("a child's incident is found by filter and retried, and a run is cancelled", async () => {
    let healthy = false;
    const child = await world.agent({}, ({ model }) =>
      healthy
        ? DONE
        : { status: 429, headers: world.requests(model).length > 3 ? { 'retry-after': '3600' } : {} },
    );
    const run = await world.begin(
      await world.agent({ subAgents: [child], ...SHOP }, [calling(delegate(child)), calling(shop('long'))]),
    );
    const release = world.hold('long');
    const page = await open('ana', '/runs');
    await page.getByLabel('Status').selectOption('Incident');
    await link(page, `${child}@1`).click();
    await shows(page, 'Incident: LLM_ERROR');
    healthy = true;
    await button(page, 'Retry now').click();
    await shows(page, 'Completed', '.page-head');

    await link(page.locator('.tree'), run.ref).click();
    await button(page, 'Cancel run').click();
    await button(page, 'Yes, cancel it').click();
    await shows(page, 'Cancelled by ana');
    release();
  });

  test('markup in a tool result stays text, and hidden characters are shown', async () => {
    const tag = 'report\u202Efdp.exe';
    world.handlers.set(tag, () => MARKUP);
    const { run, path } = await held(
      { name: 'pay__send', args: { tag, [MARKUP]: MARKUP } },
      { approvalMode: 'after' },
    );
    const page = await open('ana', path);
    const staysText = async () => {
      await shows(page, MARKUP);
      await shows(page, 'reportU+202Efdp.exe');
      expect(await page.locator('main :is(img, script, [href^="javascript"])').count()).toBe(0);
      expect(await page.evaluate(() => window.ran)).toBeUndefined();
    };
    await staysText();
    await shows(page, 'This has already happened.');
    await link(page, run.id).click();
    await shows(page, 'Transcript');
    await staysText();
  });

  test('the content security policy would stop markup that did get through', async () => {
    const page = await open('vera');
    await expect(page.evaluate((html) => (document.body.innerHTML = html), MARKUP)).rejects.toThrow(
      'TrustedHTML',
    );
    await page.evaluate(() =>
      document.head.appendChild(document.createElement('style')).append('*{color:red}'),
    );
    await expect.poll(() => [...new Set(offences)]).toEqual(['require-trusted-types-for', 'style-src-elem']);
    await page.close();
    offences.length = 0;
  });

  test("a definition's versions are compared", async () => {
    await world.agent({ name: 'clerk' }, [DONE], 'Be kind.\nBe brief.');
    await world.agent({ name: 'clerk' }, [DONE], 'Be kind.\nBe thorough.');
    const page = await open('vera', '/definitions');
    await link(page, 'clerk').click();
    await page.getByLabel('Compare').selectOption('Changes from version 1');
    await expect.poll(() => page.locator('del, ins').allInnerTexts()).toEqual(['Be brief.', 'Be thorough.']);
  });

  test('any page can be linked to, and a miss in the API is still a problem', async () => {
    const get = (path, accept = 'text/html') => fetch(world.pawl.url + path, { headers: { accept } });
    const { headers } = await get('/inbox/r1.t1c1g1');
    expect(headers.get('content-type')).toContain('text/html');
    expect(headers.get('content-security-policy')).toMatch(/^default-src 'none';.*frame-ancestors 'none'/);
    expect(headers.get('content-security-policy')).not.toMatch(/unsafe|\*/);
    for (const miss of [get('/v1/nope'), get('/assets/gone.js'), get('/..%2Fcli%2Fmain.js', '*/*')]) {
      expect(await (await miss).json()).toMatchObject({ status: 404, code: 'ROUTE_NOT_FOUND' });
    }
  });
}
