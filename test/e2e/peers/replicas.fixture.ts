import { beforeAll } from 'vitest';
import { row } from '../../../libs/machines/workflow/src/graphs.fixture.ts';
import { useWorld } from '../world.fixture.ts';

const USERS = {
  root: { roles: ['admin'], groups: ['release', 'legal'] },
  billing: { roles: ['caller'], groups: ['release'] },
  shipping: { roles: ['caller'] },
  lead: { roles: ['caller', 'approver'], groups: ['release'] },
  auditor: { roles: ['viewer'] },
  reviewer: { roles: ['approver'], groups: ['release'] },
  counsel: { roles: ['approver'], groups: ['legal'] },
};
const tokens = Object.entries(USERS).map(([user, rights]) => ({
  secretRef: user,
  user,
  groups: [],
  ...rights,
}));

export const ask = (payload, more = {}) => ({
  kind: 'human',
  payload,
  approvers: ['release'],
  timeout_ms: 86_400_000,
  writes: 'verdict',
  ...more,
});

/** A model's turn that asks its starter. */
export const question = (text, options?) => ({
  calls: [{ name: 'pawl__ask', args: { question: text, options } }],
});

/** One pixel. */
export const PHOTO =
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';

export const GATED = {
  allowedToolNamespaces: ['pay'],
  approvalNamespaces: ['pay'],
  approvalMode: 'before',
  approvers: ['release'],
};

/** A mesh with two gateways. Each user's token is their name. */
export function useReplicas() {
  const world = useWorld('mesh', () => ({ auth: { tokens } }));
  const urls = [];
  let [turn, graphs] = [0, 0];
  beforeAll(async () => {
    urls.push(world.pawl.url);
    await world.start(['gateway'], { key: '2' });
    urls.push(world.pawl.url);
  });
  return {
    world,

    /** Sends each request to the replica that did not get the last. */
    fetchAs:
      (user) =>
      (url, init = {}) => {
        const headers = new Headers(init.headers);
        headers.set('authorization', `Bearer ${user}`);
        return fetch(urls[turn++ % 2] + new URL(url).pathname, { ...init, headers });
      },

    /** Publishes these nodes in a row, and gives the workflow's name. */
    async workflow(...nodes) {
      const file = `graph${++graphs}.json`;
      return (await world.pawl.publish({ file, source: JSON.stringify(row(...nodes)) })).ref;
    },
  };
}
