import { startChromium } from '@pawl/servers';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { CLIENT_SECRET, startVendor, TENANT } from '../../../apps/gateway/src/access/vendors.fixture.ts';
import { refund } from '../../../apps/gateway/src/gateway.fixture.ts';
import { button, shows } from './desk.fixture.ts';

let browser;
beforeAll(async () => (browser = await startChromium()));
afterAll(() => browser?.close());

const tokenOf = (page) => page.evaluate(() => sessionStorage.getItem('pawl.token'));
const signedIn = (page) => button(page, 'Sign out').waitFor();

/** Goes through single sign-on. The page's clock can be moved on, and otherwise runs as usual. */
async function signIn(gateway) {
  const context = await browser.newContext({ baseURL: gateway.url });
  context.setDefaultTimeout(20_000);
  const errors = [];
  context.on('weberror', (thrown) => errors.push(thrown.error().message));
  onTestFinished(async () => {
    await context.close();
    expect(errors).toEqual([]);
  });
  await context.clock.install();
  const page = await context.newPage();
  await page.goto('/inbox');
  await button(page, 'Continue with single sign-on').click();
  return page;
}

/** Lets most of a token's five minutes pass, and gives the token that the inbox's stream is then opened with. */
async function nextStreamToken(page) {
  const old = `Bearer ${await tokenOf(page)}`;
  const reopened = page.waitForResponse(
    (response) =>
      response.url().endsWith('/v1/task-events') && response.request().headers().authorization !== old,
  );
  await page.clock.fastForward('04:00');
  const response = await reopened;
  expect(response.status()).toBe(200);
  return response.request().headers().authorization.replace('Bearer ', '');
}

/** Puts in a token that the gateway finds expired, while the console takes it for new. */
async function expire(page, issuer, claims) {
  const token = await issuer.sign({ ...claims, exp: 1 });
  await page.evaluate((expired) => sessionStorage.setItem('pawl.token', expired), token);
}

test.each([
  ['google', 'olga@example.com'],
  ['auth0', 'olga'],
  ['keycloak', 'olga'],
  ['entra', 'olga'],
])('with %s, a person signs in, and the inbox stays live through two refreshes', async (vendor, name) => {
  const issuer = await startVendor(vendor);
  const gateway = await issuer.gateway();
  const page = await signIn(gateway);
  await shows(page, name, '.who');

  await nextStreamToken(page);
  expect(await nextStreamToken(page)).toBe(await tokenOf(page));
  expect(issuer).toMatchObject({ refreshes: 2, reuses: 0 });
  await gateway.park(refund('r1'));
  await shows(page, 'finance');
  await page.locator('a[href^="/inbox/"]').first().waitFor();
  expect(await page.evaluate(() => JSON.stringify(sessionStorage))).not.toContain(CLIENT_SECRET);
});

test('a person of an allowed Entra tenant signs in through the address of all tenants', async () => {
  const issuer = await startVendor('entra');
  const gateway = await issuer.gateway({
    issuer: `${issuer.origin}/organizations/v2.0`,
    allow: [{ tid: TENANT }],
  });
  await shows(await signIn(gateway), 'olga', '.who');
});

test.each([
  ['google', { hd: undefined }, 'This account may not use Pawl'],
  ['entra', { groups: undefined, _claim_names: { groups: 'src1' } }, 'more than 200 groups'],
])('with %s, an account that is refused is told why', async (vendor, claims, why) => {
  const issuer = await startVendor(vendor);
  issuer.claims = claims;
  const page = await signIn(await issuer.gateway());
  await page.getByText(why).waitFor();
  expect(await tokenOf(page)).toBeNull();
});

test('a duplicated tab shares the session, and no refresh token is used twice', async () => {
  const issuer = await startVendor('auth0');
  const page = await signIn(await issuer.gateway());
  await signedIn(page);
  const [copy] = await Promise.all([
    page.context().waitForEvent('page'),
    page.evaluate(() => void open('/inbox')),
  ]);
  await signedIn(copy);

  for (const refreshes of [1, 2]) {
    const token = await nextStreamToken(page);
    await expect.poll(() => tokenOf(copy)).toBe(token);
    expect(issuer).toMatchObject({ refreshes, reuses: 0 });
  }
});

test("a session outlasts an issuer's outage and an expired token, and ends when the issuer ends it", async () => {
  const issuer = await startVendor('keycloak', { needsSecret: true });
  const page = await signIn(await issuer.gateway({ secretRef: 'OIDC' }));
  await signedIn(page);

  issuer.isDown = true;
  await expire(page, issuer, { aud: 'pawl' });
  await page.reload();
  await shows(page, 'cannot be used');
  issuer.isDown = false;
  await page.reload();
  await signedIn(page);
  expect(issuer).toMatchObject({ refreshes: 1, reuses: 0 });

  issuer.endSessions();
  await expire(page, issuer, { aud: 'pawl' });
  await page.reload().catch(() => undefined);
  await page.getByText('You were signed out. The token has expired.').waitFor();
});

test('signing out forgets the refresh token', async () => {
  const page = await signIn(await (await startVendor('google')).gateway());
  await button(page, 'Sign out').click();
  await page.getByText('You have signed out.').waitFor();
  expect(await page.evaluate(() => Object.keys(sessionStorage))).toEqual(['pawl.notice']);
});
