import { expect, test } from 'vitest';
import {
  bodies,
  bytes,
  collect,
  drain,
  job,
  QUEUE,
  range,
  take,
  takeOne,
  type StartBroker,
} from './contract.fixture.ts';
import { EMPTY_LOG } from './journal.ts';

const recall = (key: string) => ({ kind: 'recall', queue: QUEUE, key }) as const;

export function queuesContract(start: StartBroker) {
  test('a queue keeps jobs from before its first pull, and gives them oldest first', async () => {
    const { broker, reopen } = await start();
    for (const key of ['c', 'a', 'b']) await broker.dispatch([job(key)]);

    const leases = await take(await reopen(), 3);
    expect(bodies(leases)).toEqual(['c', 'a', 'b']);
    expect(leases.map((lease) => lease.job.deliveries)).toEqual([1, 1, 1]);
  });

  test('a pull waits for a job', async () => {
    const { broker } = await start();
    const taken = take(broker, 1);
    await drain(broker, 'tool.other');
    await broker.dispatch([job('a')]);
    expect(bodies(await taken)).toEqual(['a']);
  });

  test('a pull yields no more than it was asked for, and leaves the rest untouched', async () => {
    const { broker } = await start();
    for (const n of range(5)) await broker.dispatch([job(`${n}`)]);
    expect(bodies(await take(broker, 2))).toEqual(['0', '1']);

    const rest = await take(broker, 3);
    expect(bodies(rest)).toEqual(['2', '3', '4']);
    expect(rest.map((lease) => lease.job.deliveries)).toEqual([1, 1, 1]);
  });

  test('a pull yields a job without waiting for more, and ends when its signal aborts', async () => {
    const { broker } = await start();
    await broker.dispatch([job('a')]);
    const abort = new AbortController();
    const leases = [];
    while (!abort.signal.aborted) {
      for await (const lease of broker.queues.source(QUEUE).pull(10, abort.signal)) {
        leases.push(lease);
        abort.abort();
      }
    }
    expect(bodies(leases)).toEqual(['a']);
  });

  test('a pull that is aborted while it waits, or beforehand, ends with nothing and loses nothing', async () => {
    const { broker } = await start();
    const source = broker.queues.source(QUEUE);
    const abort = new AbortController();
    const waiting = collect(source.pull(1, abort.signal));
    await drain(broker, 'tool.other');
    abort.abort();
    expect(await waiting).toEqual([]);

    await broker.dispatch([job('a')]);
    expect(await collect(source.pull(1, abort.signal))).toEqual([]);
    expect(bodies(await take(broker, 1))).toEqual(['a']);
  });

  test('each queue has its own name, jobs and keys', async () => {
    const { broker } = await start();
    const queues = ['reducer.inputs', 'inbox.commands', 'model.x', 'tool.x', 'tool.x-y_z'] as const;
    await broker.dispatch(queues.map((queue) => job('same.key', queue, queue)));
    for (const queue of queues) {
      expect(broker.queues.source(queue).name).toBe(queue);
      expect(await drain(broker, queue)).toEqual([queue]);
    }
  });

  test('competing takers get each job once', async () => {
    const { broker } = await start();
    const keys = range(40).map((n) => `job.${n}`);
    const takers = range(4).map(async () => {
      const leases = [];
      while (leases.length < 10) {
        const lease = await takeOne(broker);
        lease.ack();
        leases.push(lease);
      }
      return bodies(leases);
    });
    await Promise.all(keys.map((key) => broker.dispatch([job(key)])));
    expect((await Promise.all(takers)).flat().sort()).toEqual(keys.sort());
  });

  test('a job is dropped while its key is waiting or on loan', async () => {
    const { broker } = await start();
    await Promise.all(range(3).map(() => broker.dispatch([job('a', 'first'), job('a', 'first')])));
    await broker.dispatch([job('a', 'while waiting')]);
    const lease = await takeOne(broker);
    await broker.dispatch([job('a', 'while on loan')]);
    lease.ack();

    expect(bodies([lease])).toEqual(['first']);
    expect(await drain(broker)).toEqual([]);
  });

  test('keys that differ only in case or by a further part are different keys', async () => {
    const { broker } = await start();
    const keys = ['a', 'A', 'a.b', 'a.b.c', 'a~b', 'a_b-c'];
    for (const key of keys) await broker.dispatch([job(key)]);
    expect(await drain(broker)).toEqual(keys);
  });

  test('a queue holds a key until its job is acknowledged, and then takes it afresh', async () => {
    const { broker } = await start();
    const holds = () => broker.queues.holds(QUEUE, 'run~1.call');
    expect(await holds()).toBe(false);
    await broker.dispatch([job('run~1.call', 'first')]);
    expect(await holds()).toBe(true);
    expect(await broker.queues.holds(QUEUE, 'run~1')).toBe(false);
    expect(await broker.queues.holds('tool.other', 'run~1.call')).toBe(false);

    const lease = await takeOne(broker);
    expect(await holds()).toBe(true);
    lease.ack();
    await expect.poll(holds).toBe(false);

    await broker.dispatch([job('run~1.call', 'second')]);
    const again = await takeOne(broker);
    expect([...bodies([again]), again.job.deliveries]).toEqual(['second', 1]);
  });

  test('jobs are found by a pattern, oldest first, also while they are on loan', async () => {
    const { broker } = await start();
    for (const key of ['s.z.1', 's.a.2', 's.a.1', 's.a.b.1', 'S.a.1', 't.a.1'])
      await broker.dispatch([job(key)]);
    await takeOne(broker);
    const found = async (pattern) => {
      const jobs = [];
      for await (const each of broker.queues.find(QUEUE, pattern)) jobs.push({ job: each });
      return bodies(jobs);
    };
    expect([await found('s.*.1'), await found('s.a.*'), await found('u.*.*')]).toEqual([
      ['s.z.1', 's.a.1'],
      ['s.a.2', 's.a.1'],
      [],
    ]);
  });

  test('a recalled job leaves its queue, and recalling one that is not there is harmless', async () => {
    const { broker } = await start();
    await broker.dispatch([job('a'), job('a.b'), job('a', 'elsewhere', 'tool.other')]);
    await Promise.all(range(3).map(() => broker.dispatch([recall('a'), recall('unknown')])));

    expect(await broker.queues.holds(QUEUE, 'a')).toBe(false);
    expect(await drain(broker)).toEqual(['a.b']);
    expect(await drain(broker, 'tool.other')).toEqual(['elsewhere']);
  });

  test.each(['ack', 'release'] as const)(
    'a job that is recalled on loan stays away, and its late %s touches no other',
    async (answer) => {
      const { broker } = await start();
      await broker.dispatch([job('a')]);
      const lease = await takeOne(broker);
      await broker.journal.commit('run.a', EMPTY_LOG, bytes('cancelled'), [recall('a')]);
      await broker.dispatch([job('b')]);
      lease[answer](0);

      expect(await drain(broker)).toEqual(['b']);
      expect(await broker.queues.holds(QUEUE, 'a')).toBe(false);
    },
  );

  test('a released job comes back, each time with a higher count', async () => {
    const { broker } = await start();
    await broker.dispatch([job('a')]);
    for (const [n, delayMs] of [0, 20, 0].entries()) {
      const lease = await takeOne(broker);
      expect(lease.job.deliveries).toBe(n + 1);
      lease.release(delayMs);
    }
  });

  test('a job that waits out a delay keeps its key, and lets later jobs pass', async () => {
    const { broker } = await start();
    await broker.dispatch([job('a')]);
    (await takeOne(broker)).release(3_600_000);
    await broker.dispatch([job('a', 'again'), job('b')]);

    expect(await drain(broker)).toEqual(['b']);
    expect(await broker.queues.holds(QUEUE, 'a')).toBe(true);
  });

  test('a job on loan goes to no other taker while its lease is extended', async () => {
    const { broker } = await start();
    await broker.dispatch([job('a')]);
    const lease = await takeOne(broker);
    const heartbeat = setInterval(() => lease.extend(), 100);

    // A rival keeps asking for longer than a lease lasts in tests.
    const patience = AbortSignal.timeout(2000);
    const stolen = [];
    while (!patience.aborted) stolen.push(...(await collect(broker.queues.source(QUEUE).pull(1, patience))));
    clearInterval(heartbeat);
    expect(stolen).toEqual([]);
  });

  test('closing completes acknowledgements, and a job left on loan comes back with a higher count', async () => {
    const { broker, reopen } = await start();
    for (const key of ['done', 'left']) await broker.dispatch([job(key)]);
    const [done] = await take(broker, 2);
    done!.ack();

    const next = await reopen();
    const lease = await takeOne(next);
    expect([...bodies([lease]), lease.job.deliveries]).toEqual(['left', 2]);
    expect(await next.queues.holds(QUEUE, 'done')).toBe(false);
  });

  test('a lease never throws, even when it is answered twice or after closing', async () => {
    const { broker, reopen } = await start();
    await broker.dispatch([job('a'), job('b')]);
    const [early, late] = await take(broker, 2);
    const answerEveryWay = (lease = early!) => [lease.ack(), lease.ack(), lease.release(0), lease.extend()];

    expect(() => answerEveryWay(early)).not.toThrow();
    await reopen();
    expect(() => answerEveryWay(late)).not.toThrow();
  });
}
