import { connect } from 'nats';
import pLimit from 'p-limit';
import { expect, onTestFinished, test } from 'vitest';
import { model, tag } from '../../../libs/machines/bpmn/reader/src/model.fixture.ts';
import { DONE, hanging, onBothStores } from '../world.fixture.ts';

const CROWD = 2000;

onBothStores('a long Retry-After', (world) => {
  test("holds no slot: while thousands of runs wait it out, another provider's run finishes", async () => {
    const limited = await world.agent({}, [{ status: 429, headers: { 'retry-after': '3600' } }]);
    const crowd = await pLimit(32).map(Array.from({ length: CROWD }), () => world.begin(limited));
    const unasked = async () => (await world.queue('model.anthropic')).throttled;
    await expect.poll(async () => (await unasked()) + world.requests(limited).length).toBe(CROWD);
    const asked = world.requests(limited).length;

    const other = await world.run(await world.agent({ provider: 'openai' }, [DONE]));

    expect(other.status).toBe('completed');
    expect((await world.run(await world.agent({}, [DONE]))).status).toBe('completed');
    expect((await world.pawl.runs.get(crowd[0].id)).status).toBe('waiting');
    expect(world.requests(limited).length).toBe(asked);
    expect(asked).toBeLessThan(CROWD / 4);
  }, 120_000);
});

onBothStores(
  'work that is held back',
  (world) => {
    const mesh = world.store === 'mesh';
    const throttled = (name, count) =>
      expect.poll(() => world.queue(name)).toMatchObject({ throttled: count, waiting: 0 });
    async function restart(service, config) {
      await world.stop(mesh ? [service] : undefined);
      await world.start(mesh ? [service] : undefined, { config });
    }

    test('a call that is handed back from its wait again and again is never taken for lost', async () => {
      const agent = await world.agent({}, [DONE]);
      const limited = { quotas: [{ provider: 'anthropic', model: agent, requestsPerMinute: 1 }] };
      await restart('model', limited);
      await world.run(agent);
      const runs = [];
      while (runs.length < (mesh ? 1 : 5)) runs.push(await world.begin(agent));
      for (let round = 0; round < 4; round++) {
        // An embedded process begins its minute afresh, and so lets one call through.
        await throttled('model.anthropic', mesh ? 1 : 5 - round);
        await restart('model', limited);
      }
      await throttled('model.anthropic', 1);
      await restart('model', {});

      for (const run of runs) {
        expect((await world.end(run)).status).toBe('completed');
        expect(await world.events(run, 'call.deferred')).toEqual([]);
      }
    });

    if (!mesh) return;

    test('a NATS start outlasts its reducer while it waits for room, and a message for it waits too', async () => {
      const nats = await connect({ servers: world.nats.url });
      onTestFinished(() => nats.close());
      const publish = (subject, body) => nats.jetstream().publish(subject, JSON.stringify(body));
      const source = model('invoice', tag('receiveTask', { id: 'wait', messageRef: 'message.paid' }));
      await world.pawl.publish({ file: 'invoice.bpmn', source });
      const filler = await world.begin(await world.agent({}, hanging));
      await restart('reducer', { maxBacklog: 1 });

      await publish('process.start', { id: 'late', processRef: 'invoice', variables: { key: 1 } });
      await throttled('intake', 1);
      await restart('reducer', { maxBacklog: 1 });
      await publish('process.message', { name: 'paid', correlationKey: 1 });
      await throttled('intake', 2);
      await world.pawl.runs.cancel(filler.id);

      expect((await world.end({ id: 'late' })).status).toBe('completed');
    });
  },
  () => ({ leaseSeconds: 10 }),
);
