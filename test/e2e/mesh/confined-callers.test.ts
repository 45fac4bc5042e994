import { connect } from 'nats';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { DONE, hanging, useWorld } from '../world.fixture.ts';

const caller = (secretRef, user, limits) => ({ secretRef, user, groups: [], roles: ['caller'], ...limits });

const world = useWorld('mesh', () => ({
  auth: {
    tokens: [
      { secretRef: 'ANA', user: 'ana', groups: [], roles: ['admin'] },
      caller('SHOP', 'shop', { definitions: ['front', 'slow'], context: { tenant: 'acme' } }),
    ],
  },
}));
let nats, streams;
beforeAll(async () => {
  nats = await connect({ servers: world.nats.url });
  ({ streams } = await nats.jetstreamManager());
});
afterAll(() => nats.close());

const publish = (subject, body) => nats.jetstream().publish(subject, JSON.stringify(body));
const intakeIsDone = () =>
  expect.poll(async () => (await streams.info('PAWL_INTAKE')).state.messages).toBe(0);

async function result(subject) {
  const read = () => streams.getMessage('PAWL_RESULTS', { last_by_subj: subject });
  await expect.poll(read).toBeDefined();
  return (await read()).json();
}

test('a named caller has the definitions and the context of the token with its name', async () => {
  await world.agent({ name: 'back' }, [DONE]);
  const delegate = { calls: [{ name: 'agent__run', args: { agentRef: 'back', prompt: 'Go.' } }] };
  await world.agent({ name: 'front', allowedToolNamespaces: ['agent:run'] }, [delegate, DONE]);
  const workflow = { start: 'done', nodes: { done: { kind: 'halt', status: 'completed' } } };

  await publish('agent.run.shop', {
    id: 'own',
    agentRef: 'front',
    prompt: 'Go.',
    context: { tenant: 'globex', order: 7 },
  });
  await publish('agent.run.shop', { id: 'other', agentRef: 'back', prompt: 'Go.' });
  await publish('workflow.run.shop', { id: 'inline', workflow });

  expect((await result('agent.result.shop.own')).status).toBe('completed');
  expect((await world.events({ id: 'own' }, 'run.started'))[0].context).toEqual({ tenant: 'acme', order: 7 });
  expect(JSON.stringify(world.requests('front').at(-1).messages)).toContain('not among the definitions');
  expect((await result('agent.result.shop.other')).error.code).toBe('FORBIDDEN');
  expect((await result('workflow.result.shop.inline')).error.code).toBe('FORBIDDEN');
  expect(world.requests('back')).toEqual([]);
});

test("it cancels no run of another tenant's, and is refused once its name stands for two", async () => {
  await world.agent({ name: 'slow' }, hanging);
  const status = async (id) => (await world.pawl.runs.get(id)).status;
  const reducerWith = async (...tokens) => {
    await world.stop(['reducer']);
    await world.start(['reducer'], { config: { auth: { tokens } } });
  };
  const [acme, globex] = ['acme', 'globex'].map((tenant) => caller(tenant, 'shop', { context: { tenant } }));
  await world
    .as('shop')
    .runs.start({ id: 'acme', type: 'agent:run', input: { agentRef: 'slow', prompt: 'Go.' } });

  for (const tokens of [[globex], [acme, globex]]) {
    await reducerWith(...tokens);
    await publish('agent.cancel.shop', { id: 'acme' });
    await intakeIsDone();
    expect(await status('acme')).not.toBe('cancelled');
  }
  await publish('agent.run.shop', { id: 'whose', agentRef: 'slow', prompt: 'Go.' });
  expect((await result('agent.result.shop.whose')).error.message).toContain('a name of its own');

  await reducerWith(acme, acme);
  await publish('agent.cancel.shop', { id: 'acme' });
  await expect.poll(() => status('acme')).toBe('cancelled');
});
