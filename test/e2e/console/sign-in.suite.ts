import { expect, test } from 'vitest';
import { button, link, shows } from './desk.fixture.ts';

export function signIn({ world, open, held, token }) {
  const menuOf = (page) => page.getByRole('navigation', { name: 'Main' }).getByRole('link').allInnerTexts();

  test('single sign-on leads back to the task that was linked, and signing out asks who is next', async () => {
    const { run, path } = await held();
    const page = await open(undefined, path);
    await button(page, 'Continue with single sign-on').click();
    await page.getByLabel('Account').fill('olga');
    await button(page, 'Continue').click();
    await button(page, 'Approve').waitFor();
    expect([page.url(), await menuOf(page)]).toEqual([world.pawl.url + path, ['Inbox']]);

    await button(page, 'Approve').click();
    await button(page, 'Yes, approve').click();
    await world.end(run);
    expect(await world.events(run, 'task.decided')).toMatchObject([{ by: 'olga', verdict: 'approved' }]);

    await button(page, 'Sign out').click();
    await shows(page, 'You have signed out.');
    expect(await page.evaluate(() => sessionStorage.getItem('pawl.token'))).toBeNull();
    await button(page, 'Continue with single sign-on').click();
    await page.getByLabel('Account').waitFor();
  });

  test('an answer that this browser did not ask for signs nobody in', async () => {
    const page = await open();
    await button(page, 'Continue with single sign-on').click();
    await page.getByLabel('Account').waitFor();
    await page.goto('/?code=c&state=other');
    await shows(page, 'Signing in failed');
  });

  test('a static token opens only the pages of its roles, and a wrong one says so', async () => {
    const { run } = await held();
    const page = await open();
    await page.getByLabel('Access token').fill('nobody');
    await button(page, 'Sign in').click();
    await shows(page, 'That token is not accepted');

    await page.getByLabel('Access token').fill(' vera ');
    await button(page, 'Sign in').click();
    await link(page, run.id).click();
    await shows(page, 'Approval of orders:refund');
    expect(await menuOf(page)).toEqual(['Runs', 'Definitions', 'Tools', 'Fleet']);
    expect(await page.getByRole('button', { name: /Cancel|Fork/ }).count()).toBe(0);
    await page.goto('/inbox');
    await shows(page, 'Your account cannot open this page');
  });

  test('an expired token ends the session, and says why', async () => {
    const page = await open(await token('olga', { seconds: 1 }), '/inbox');
    const afterLooking = async () => {
      await page.reload().catch(() => undefined);
      return page.locator('h1').innerText();
    };
    await expect.poll(afterLooking, { interval: 1000 }).toBe('Sign in to Pawl');
    await shows(page, 'You were signed out. The token has expired.');
  });
}
