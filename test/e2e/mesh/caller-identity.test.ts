import { connect } from 'nats';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { DONE, hanging, useWorld } from '../world.fixture.ts';

const world = useWorld('mesh', () => ({
  auth: { tokens: [{ secretRef: 'ANA', user: 'ana', groups: [], roles: ['admin'] }] },
}));
let nats, streams;
beforeAll(async () => {
  nats = await connect({ servers: world.nats.url });
  ({ streams } = await nats.jetstreamManager());
});
afterAll(() => nats.close());

const publish = (subject, body, options?) => nats.jetstream().publish(subject, JSON.stringify(body), options);

async function result(subject) {
  const read = () => streams.getMessage('PAWL_RESULTS', { last_by_subj: subject });
  await expect.poll(read).toBeDefined();
  return (await read()).json();
}

/** Before 2.14, NATS cannot be kept from dropping a repeated `Nats-Msg-Id` for a tenth of a second. */
async function publishAgain(subject, body, msgID) {
  let ack;
  await expect.poll(async () => (ack = await publish(subject, body, { msgID })).duplicate).toBe(false);
  return ack;
}

test("an unnamed caller continues the conversations of unnamed callers, and not a user's", async () => {
  const agentRef = await world.agent({}, [DONE]);
  await world.run(agentRef, { conversationId: 'private', input: { prompt: 'My secret.' } });

  await publish('agent.run', { id: 'u1', agentRef, prompt: 'Repeat it.', conversationId: 'private' });
  expect((await result('agent.result.u1')).error?.code).toBe('FORBIDDEN');
  expect(world.requests(agentRef)).toHaveLength(1);

  for (const id of ['u2', 'u3'])
    await publish('agent.run', { id, agentRef, prompt: 'Go.', conversationId: 'open' });
  expect((await result('agent.result.u3')).status).toBe('completed');
});

test("an unnamed caller cannot cancel a user's run", async () => {
  const run = await world.begin(await world.agent({}, hanging));

  await publish('agent.cancel', { id: run.id });

  await expect.poll(async () => (await streams.info('PAWL_INTAKE')).state.messages).toBe(0);
  expect((await world.pawl.runs.get(run.id)).endedAt).toBeUndefined();
  await world.pawl.runs.cancel(run.id);
});

test('two callers may use one Nats-Msg-Id, and a caller that repeats its own starts one run', async () => {
  const start = { agentRef: await world.agent({}, [DONE]), prompt: 'Go.' };
  const resultOf = (caller, { seq }) => result(`agent.result.${caller}.PAWL_INTAKE-${seq}`);

  const billing = await publish('agent.run.billing', start, { msgID: 'order-1042' });
  const sales = await publishAgain('agent.run.sales', start, 'order-1042');
  expect(await resultOf('billing', billing)).toMatchObject({ status: 'completed', startedBy: 'billing' });
  expect(await resultOf('sales', sales)).toMatchObject({ status: 'completed', startedBy: 'sales' });

  const repeat = await publishAgain('agent.run.billing', start, 'order-1042');
  expect((await resultOf('billing', repeat)).error).toEqual({
    code: 'DUPLICATE_START',
    message: expect.stringContaining(`run PAWL_INTAKE-${billing.seq}.`),
  });
  expect(world.requests(start.agentRef)).toHaveLength(2);
});

test('an empty id and an empty conversation id are not set', async () => {
  const agentRef = await world.agent({}, [DONE]);

  const { seq } = await publish('agent.run', { id: '', conversationId: '', agentRef, prompt: 'Go.' });

  const run = await result(`agent.result.PAWL_INTAKE-${seq}`);
  expect([run.status, run.conversationId]).toEqual(['completed', undefined]);
});
