import { fileURLToPath } from 'node:url';
import { startChromium, startOidc } from '@pawl/servers';
import { afterAll, afterEach, beforeAll, expect } from 'vitest';
import { calling, DONE, useWorld } from '../world.fixture.ts';

const person = (user, roles, groups = []) => ({ secretRef: user, user, roles, groups });
const PEOPLE = [
  person('ana', ['admin'], ['finance']),
  person('ben', ['approver'], ['finance']),
  person('cleo', ['approver'], ['finance', 'legal']),
  person('cara', ['caller']),
  person('vera', ['viewer']),
];

export const DESKTOP = { width: 1280, height: 800 };
export const REFUND = { orderId: 'A-1042', amount: 1, reason: 'Damaged on arrival' };
export const refund = (args = {}) => ({ name: 'orders__refund', args: { ...REFUND, ...args } });
export const GATED = {
  allowedToolNamespaces: ['orders', 'pay', 'shop', 'mail'],
  approvalNamespaces: ['orders:refund', 'pay'],
  approvalMode: 'before',
  approvers: ['finance'],
};

export const button = (page, name) => page.getByRole('button', { name, exact: true });
export const link = (page, name) => page.getByRole('link', { name });

/** Waits until the text of a part of the page, by default its main part, has this in it. */
export function shows(page, text, selector = 'main') {
  return expect.poll(() => page.locator(selector).innerText()).toContain(text);
}

/**
 * A Pawl with an OIDC provider, and a browser. Every test starts with no live run, and fails if one of its pages
 * threw, broke the content security policy, or asked another host for anything.
 */
export function useDesk() {
  const redirectUris = [];
  const offences = [];
  let oidc, browser;

  beforeAll(async () => {
    const accounts = { olga: { groups: ['finance'], roles: ['approver'] } };
    [oidc, browser] = await Promise.all([startOidc({ accounts, redirectUris }), startChromium()]);
  });
  afterAll(() => Promise.all([browser?.close(), oidc?.stop()]));
  const world = useWorld('embedded', () => ({
    claimSeconds: 4,
    leaseSeconds: 30,
    quotas: [{ provider: 'anthropic', model: 'scarce', requestsPerMinute: 1 }],
    prices: [{ provider: 'anthropic', model: 'scarce', inputPerMillion: 2000, outputPerMillion: 10_000 }],
    connectors: [fileURLToPath(new URL('../../../examples/refund/tools.mjs', import.meta.url))],
    auth: {
      tokens: PEOPLE,
      oidc: {
        ...{ issuer: oidc.issuer, audience: 'pawl', scope: 'openid profile' },
        ...{ userClaim: 'sub', groupsClaim: 'groups', rolesClaim: 'roles', roleGroups: {}, defaultRoles: [] },
      },
    },
  }));
  beforeAll(() => void redirectUris.push(`${world.pawl.url}/`));
  afterEach(async () => {
    await Promise.all(browser.contexts().map((context) => context.close()));
    const { items } = await world.pawl.runs.list({ limit: 200 });
    await Promise.all(items.filter(({ endedAt }) => !endedAt).map(({ id }) => world.pawl.runs.cancel(id)));
    expect(offences.splice(0)).toEqual([]);
  });

  return {
    world,
    offences,
    token: (account, options) => oidc.token(account, options),

    /** Opens the console in a browser of its own, signed in with this token if there is one. */
    async open(token, path = '/', options = {}) {
      const context = await browser.newContext({ baseURL: world.pawl.url, viewport: DESKTOP, ...options });
      context.setDefaultTimeout(20_000);
      const origins = [world.pawl.url, oidc.issuer];
      context.on('request', (request) => {
        if (!origins.includes(new URL(request.url()).origin)) offences.push(request.url());
      });
      context.on('weberror', (thrown) => offences.push(thrown.error().message));
      await context.exposeFunction('offend', (what) => offences.push(what));
      await context.addInitScript((token) => {
        addEventListener('securitypolicyviolation', (event) => window.offend(event.violatedDirective));
        if (token && origin !== 'null' && !sessionStorage.length) sessionStorage.setItem('pawl.token', token);
      }, token);
      const page = await context.newPage();
      await page.goto(path);
      return page;
    },

    /** Starts a run whose call waits for an approval. */
    async held(call = refund(), fields = {}) {
      const agent = await world.agent({ ...GATED, ...fields }, [calling(call), DONE]);
      const run = await world.begin(agent);
      const [task] = await world.tasks(run);
      return { agent, run, task, path: `/inbox/${task.id}` };
    },
  };
}
