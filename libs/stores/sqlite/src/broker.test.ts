import { EMPTY_LOG, type Clock, type Dispatch } from '@pawl/ports';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import {
  bodies,
  bytes,
  drain,
  hear,
  job,
  QUEUE,
  range,
  signal,
  take,
  takeOne,
  watchTimers,
} from '../../../protocol/ports/src/contract.fixture.ts';
import { listing, task } from '../../../protocol/ports/src/listing.fixture.ts';
import { sqliteBroker } from './broker.ts';
import { SqliteIndex } from './listings.ts';
import { openFile } from './open-file.ts';
import { scratchFile } from './store.fixture.ts';
import { Writer } from './writer.ts';

/** A broker on a clock that stands still, with its connection in reach. */
function start() {
  const delays = new Map<() => void, number>();
  const clock: Clock = {
    now: () => 0,
    after(ms, callback) {
      delays.set(callback, ms);
      return () => delays.delete(callback);
    },
  };
  const elapse = () => {
    for (const callback of [...delays.keys()]) if (delays.delete(callback)) callback();
  };

  const db = openFile(scratchFile());
  const writer = new Writer(db);
  const broker = sqliteBroker(db, writer, clock);
  onTestFinished(() => broker.close());
  const commit = (log: string, ...dispatches: Dispatch[]) =>
    broker.journal.commit(log, EMPTY_LOG, bytes(log), dispatches);
  return { db, broker, index: new SqliteIndex(db, writer), commit, delays, elapse };
}

describe('group commit', () => {
  test('the writes of one tick share one transaction', async () => {
    const { db, broker, commit } = start();
    const transaction = vi.spyOn(db, 'transaction');
    await Promise.all([
      ...range(50).map((n) => commit(`run.${n}`, job(`${n}`))),
      broker.blobs.put('key', bytes('')),
    ]);
    expect(transaction).toHaveBeenCalledTimes(1);
  });

  test('one transaction acknowledges a job, appends an entry and hands over the next job', async () => {
    const { db, broker, commit } = start();
    await broker.dispatch([job('first')]);
    const first = await takeOne(broker);

    const transaction = vi.spyOn(db, 'transaction');
    first.ack();
    const [next] = await Promise.all([take(broker, 1), commit('run.a', job('next'))]);
    expect(bodies(next)).toEqual(['next']);
    expect(await broker.queues.holds(QUEUE, 'first')).toBe(false);
    expect(transaction).toHaveBeenCalledTimes(1);
  });

  test('nothing of a write can be seen before it is committed', async () => {
    const { broker, commit } = start();
    const { heard } = hear(broker, 'changed');
    const committed = commit('run.a', job('a'), signal('changed', 'a'));
    expect((await broker.journal.read('run.a', EMPTY_LOG)).entries).toEqual([]);
    expect(await broker.queues.holds(QUEUE, 'a')).toBe(false);
    expect(heard).toEqual([]);
    await committed;
    expect(heard).toEqual(['a']);
  });

  const tooLarge = job('large', 'x'.repeat(1_000_000));
  test.each([
    ['breaks a constraint', { ...job('bad'), body: null } as unknown as Dispatch, /NOT NULL/],
    ['fills the disk', tooLarge, /disk is full/],
  ])('a write that %s leaves no trace, and the rest of its group commits', async (_, fault, message) => {
    const { db, broker, commit } = start();
    db.exec('PRAGMA store.max_page_count = 50');
    const { heard } = hear(broker, 'changed');
    const { armed } = watchTimers(broker);
    const effects = (key: string) => [
      job(key),
      signal('changed', key),
      { kind: 'timer', key, dueAt: 1 } as const,
    ];
    const taken = take(broker, 2);

    await Promise.all([
      commit('run.a', ...effects('a')),
      expect(commit('run.b', ...effects('b'), fault)).rejects.toThrow(message),
      commit('run.c', ...effects('c')),
    ]);
    expect((await broker.journal.follow(0, 5)).entries.map(({ log }) => log)).toEqual(['run.a', 'run.c']);
    expect(bodies(await taken)).toEqual(['a', 'c']);
    expect((await taken).map((lease) => lease.job.deliveries)).toEqual([1, 1]);
    expect(heard).toEqual(['a', 'c']);
    await expect.poll(armed).toEqual({ a: 1, c: 1 });
  });
});

describe('leases', () => {
  test('a released job comes back when the clock says, ahead of younger jobs', async () => {
    const { broker, delays, elapse } = start();
    await broker.dispatch([job('old')]);
    (await takeOne(broker)).release(5000);
    expect([...delays.values()]).toEqual([5000]);
    expect(await drain(broker)).toEqual([]);

    await broker.dispatch([job('young')]);
    elapse();
    expect(await drain(broker)).toEqual(['old', 'young']);
  });

  test('closing leaves nothing on the clock', async () => {
    const { broker, delays } = start();
    await broker.dispatch([job('a'), job('b')]);
    const [early, late] = await take(broker, 2);
    early!.release(5000);
    await broker.close();
    late!.release(5000);
    expect(delays.size).toBe(0);
  });

  test('jobs that a puller left without seeing stay undelivered', async () => {
    const { broker } = start();
    await broker.dispatch([job('a'), job('b')]);
    for await (const lease of broker.queues.source(QUEUE).pull(2, new AbortController().signal)) {
      lease.ack();
      break;
    }
    expect((await takeOne(broker)).job).toEqual({ body: bytes('b'), deliveries: 1 });
  });

  test('a second answer to a lease does not touch the next job', async () => {
    const { broker } = start();
    await broker.dispatch([job('a')]);
    const lease = await takeOne(broker);
    lease.ack();
    await broker.dispatch([job('b')]);
    lease.ack();
    expect(await drain(broker)).toEqual(['b']);
  });

  test('answers that could not be written are tried again', async () => {
    const { db, broker, delays, elapse } = start();
    await broker.dispatch([job('done'), job('released')]);
    const [done, released] = await take(broker, 2);
    db.exec('PRAGMA query_only = ON');
    done!.ack();
    released!.release(0);
    await expect.poll(() => delays.size).toBe(2);

    db.exec('PRAGMA query_only = OFF');
    elapse();
    expect(await drain(broker)).toEqual(['released']);
    expect(await broker.queues.holds(QUEUE, 'done')).toBe(false);
  });
});

test('no query on jobs, entries, runs or tasks scans or sorts its table', async () => {
  const { db, broker, index, commit } = start();
  const spies = [vi.spyOn(db, 'all'), vi.spyOn(db, 'run')];
  await commit('run.a', job('a'), { kind: 'timer', key: 'a' });
  (await takeOne(broker)).release(0);
  await drain(broker);
  await broker.queues.holds(QUEUE, 'a');
  await broker.journal.read('run.a', EMPTY_LOG);
  await broker.journal.follow(0, 1);
  await index.apply('', '1', [listing('a', {}, [task('a.t')])]);
  await index.tasks({ limit: 1 });
  await broker.dispatch([{ kind: 'recall', queue: QUEUE, key: 'a' }]);
  const { head } = await broker.journal.read('run.a', EMPTY_LOG);
  await broker.journal.retire('run.a', head, bytes('notice'));
  await broker.journal.read('run.a', head);
  for (const filter of [
    {},
    { status: 'failed' },
    { ref: 'a' },
    { ref: 'a@1' },
    { code: 'X' },
    { incident: true },
    { conversationId: 'c' },
    { startedBy: 'billing' },
  ] as const) {
    await index.runs({ ...filter, limit: 1 });
  }

  const plans = spies
    .flatMap((spy) => [...spy.mock.calls])
    .flatMap(([sql, ...values]) => db.all<{ detail: string }>(`EXPLAIN QUERY PLAN ${sql}`, ...values))
    .map(({ detail }) => detail);
  expect(plans).toContainEqual(expect.stringContaining('jobs_in_line (lent=? AND queue=?)'));
  expect(plans.filter((step) => /SCAN (?!listed|CONSTANT|\(subquery)|TEMP B-TREE/.test(step))).toEqual([]);
});
