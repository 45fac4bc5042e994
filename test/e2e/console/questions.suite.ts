import { expect, test } from 'vitest';
import { calling, DONE } from '../world.fixture.ts';
import { button, GATED, link, refund, shows } from './desk.fixture.ts';

export function questions({ world, open, held }) {
  test("a caller answers their agent's question in the inbox, and the transcript shows the exchange", async () => {
    const args = { question: 'Which <b>colour</b>?', options: ['red', 'blue'] };
    const script = [calling({ name: 'pawl__ask', args }), calling(refund()), DONE];
    const agentRef = await world.agent({ ...GATED, askUser: true }, script);
    const say = (prompt, more = {}) =>
      world
        .as('cara')
        .runs.start({ type: 'agent:run', input: { agentRef, prompt }, conversationId: 'paint', ...more });
    const run = await say('Paint it.');
    const page = await open('cara');
    await page.waitForURL('/runs');
    await link(page, 'Inbox').click();
    await shows(page, 'Which <b>colour</b>?', '.task');
    expect(await page.getByRole('button', { name: /Claim|Reassign/ }).count()).toBe(0);

    await button(page, 'Answer').click();
    await button(page, 'blue').click();
    expect(await page.getByLabel('Your answer').inputValue()).toBe('blue');
    await button(page, 'Send the answer').click();
    await shows(page, 'You are all caught up');

    await world.tasks(run);
    await say('And <i>hurry</i>.', { whenBusy: 'join' });
    await page.goto(`/runs/${run.id}`);
    await expect
      .poll(() => page.locator('.transcript').innerText())
      .toMatch(/Which <b>colour<\/b>\?.*The answer\s+blue.*Prompt added by cara.*And <i>hurry<\/i>\./is);
  });

  test('an approver is told that an agent which goes on after a rejection will', async () => {
    const { run, path } = await held(refund(), { onReject: 'continue' });
    const page = await open('ben', path);
    await button(page, 'Reject').click();
    await shows(page, 'The agent reads your comment and carries on.');
    await button(page, 'Yes, reject').click();
    expect((await world.end(run)).status).toBe('completed');
  });
}
