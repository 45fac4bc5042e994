import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { job, QUEUE, take, takeOne, type StartBroker } from './contract.fixture.ts';

export function backlogsContract(start: StartBroker) {
  const backlog = async (broker, queue = QUEUE) => (await broker.queues.backlogs([queue])).get(queue);

  test('a queue that nothing was sent to has an empty backlog', async () => {
    const { broker } = await start();
    await broker.opened;
    expect([...(await broker.queues.backlogs([QUEUE]))]).toEqual([[QUEUE, { waiting: 0, inFlight: 0 }]]);
  });

  test('a backlog is counted before the first pull, apart from its neighbours, and is left as it is', async () => {
    const { broker } = await start();
    await broker.opened;
    await broker.dispatch([job('a'), job('b.1'), job('a'), job('c', 'c', 'tool.orders2')]);
    expect(await backlog(broker)).toEqual({ waiting: 2, inFlight: 0, oldestAt: expect.any(Number) });
    expect((await take(broker, 2)).map((lease) => lease.job.deliveries)).toEqual([1, 1]);
  });

  test('a backlog follows loans, recalls and acknowledgements, and dates its oldest job', async () => {
    const { broker } = await start();
    await broker.opened;
    const began = Date.now();
    await broker.dispatch([job('old')]);
    const between = Date.now() + 2;
    while (Date.now() <= between) await sleep(1);
    await broker.dispatch([job('new'), job('recalled')]);

    const old = await takeOne(broker);
    await expect.poll(() => backlog(broker)).toMatchObject({ waiting: 2, inFlight: 1 });
    expect((await backlog(broker)).oldestAt).toSatisfy((at) => began <= at && at < between);

    old.ack();
    await broker.dispatch([{ kind: 'recall', queue: QUEUE, key: 'recalled' }]);
    await expect.poll(() => backlog(broker)).toMatchObject({ waiting: 1, inFlight: 0 });
    await expect.poll(async () => (await backlog(broker)).oldestAt).toBeGreaterThanOrEqual(between);

    (await takeOne(broker)).ack();
    await expect.poll(() => backlog(broker)).toEqual({ waiting: 0, inFlight: 0 });
  });

  test('a queue that was not asked for is covered while it holds jobs', async () => {
    const { broker } = await start();
    await broker.opened;
    await broker.dispatch([job('a', 'a', 'inbox.webhook-1')]);
    const lease = await takeOne(broker, 'inbox.webhook-1');
    const names = async () => [...(await broker.queues.backlogs([])).keys()];
    expect(await names()).toEqual(['inbox.webhook-1']);
    lease.ack();
    await expect.poll(names).toEqual([]);
  });
}
