import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { expectProblem, refund, serve, spec } from '../gateway.fixture.ts';

const TOKENS = {
  root: { user: 'root', roles: ['admin'], groups: ['finance'] },
  acme: { user: 'shop', roles: ['caller'], context: { tenant: 'acme' } },
  globex: { user: 'shop', roles: ['caller'], context: { tenant: 'globex' } },
  clerk: { user: 'clerk', roles: ['approver'], groups: ['finance', 'user:shop'] },
};

async function gateway() {
  const tokens = Object.entries(TOKENS).map(([secretRef, rights]) => ({ secretRef, ...rights }));
  const env = Object.fromEntries(Object.keys(TOKENS).map((name) => [`PAWL_SECRET_${name}`, name]));
  const served = await serve({ settings: stringify({ auth: { tokens } }), env, token: 'root' });
  await served.post('/v1/definitions', spec('asker', 'askUser: true\napprovers: [finance]'));
  async function questionOf(id) {
    const tasks = async () => (await served.get(`/v1/tasks?runId=${id}`)).body.items;
    await expect.poll(tasks).toHaveLength(1);
    return (await tasks())[0];
  }
  return { ...served, questionOf };
}

const asking = (id) => refund(id, { agentRef: 'asker' });

test("only the starter's own tenant hears of a question or answers it, and no gauge counts it", async () => {
  const { as, url, park, questionOf } = await gateway();
  const streams = await Promise.all(Object.keys(TOKENS).map((name) => as(name).listen('/v1/task-events')));
  const [root, acme, globex, clerk] = streams;
  await as('acme').post('/v1/runs', asking('q'));
  const { id } = await questionOf('q');
  await expect
    .poll(() => acme.events)
    .toMatchObject([{ type: 'task.opened', task: { id, toStarter: true } }]);

  // Each stream has been offered the question by the time that it gives a later event.
  await as('globex').post('/v1/runs', asking('other'));
  await park(refund('r'));
  const heard = () => [root, globex, clerk].map(({ events }) => events.map(({ task }) => task.runId));
  await expect.poll(heard).toEqual([['r'], ['other'], ['r']]);

  expect((await as('globex').get('/v1/tasks')).body.items).toMatchObject([{ runId: 'other' }]);
  expectProblem(await as('globex').post(`/v1/tasks/${id}/reply`, { value: 'red' }), 404, 'TASK_NOT_FOUND');
  await expect.poll(async () => (await fetch(`${url}/metrics`)).text()).toMatch(/^pawl_open_tasks 1$/m);
  expect((await as('acme').post(`/v1/tasks/${id}/reply`, { value: 'red' })).status).toBe(200);
});

test("the question of a schedule's run goes to the spec's approvers", async () => {
  const { as, core, questionOf } = await gateway();
  await core.reducer.ask('tick', {
    type: 'start',
    start: { ...asking('tick'), startedBy: 'schedule:nightly' },
  });
  const { id } = await questionOf('tick');

  expect((await as('clerk').get('/v1/tasks')).body.items).toMatchObject([{ id, groups: ['finance'] }]);
  expect((await as('clerk').post(`/v1/tasks/${id}/reply`, { value: 'red' })).status).toBe(200);
});
