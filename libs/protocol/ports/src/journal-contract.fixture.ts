import { expect, test } from 'vitest';
import type { Broker } from './broker.ts';
import {
  bodies,
  bytes,
  take,
  drain,
  hear,
  job,
  range,
  signal,
  text,
  watchTimers,
  type StartBroker,
  type StartStore,
} from './contract.fixture.ts';
import { EMPTY_LOG } from './journal.ts';
import type { Store } from './store.ts';

const LOG = 'run.a';

export async function append({ journal }: Store, log: string, ...entries: string[]) {
  let { head } = await journal.read(log, EMPTY_LOG);
  for (const entry of entries) head = (await journal.commit(log, head, bytes(entry), []))!;
  return head;
}

export async function read({ journal }: Store, log: string, after = EMPTY_LOG) {
  const { entries, head } = await journal.read(log, after);
  return { entries: entries.map(text), head };
}

export async function followToEnd({ journal }: Broker, from: number, limit: number) {
  const entries: string[] = [];
  for (let cursor = from; ;) {
    const batch = await journal.follow(cursor, limit);
    expect(batch.entries.length).toBeLessThanOrEqual(limit);
    entries.push(...batch.entries.map(({ entry }) => text(entry)));
    cursor = batch.cursor;
    if (batch.done) return { entries, cursor };
  }
}

export function journalContract(start: StartStore) {
  test('a log that was never written is empty', async () => {
    const { store } = await start();
    expect(await read(store, LOG)).toEqual({ entries: [], head: EMPTY_LOG });
  });

  test('a read gives the entries after a head, oldest first, and the new head', async () => {
    const { store } = await start();
    const first = await append(store, LOG, 'one');
    await append(store, 'run.b', 'elsewhere');
    const head = await append(store, LOG, 'two', 'three');

    expect([first.position, head.position]).toEqual([1, 3]);
    expect(await read(store, LOG)).toEqual({ entries: ['one', 'two', 'three'], head });
    expect(await read(store, LOG, first)).toEqual({ entries: ['two', 'three'], head });
    expect(await read(store, LOG, head)).toEqual({ entries: [], head });
  });

  test('logs with similar names are apart', async () => {
    const { store } = await start();
    const logs = ['run.a', 'run.A', 'run.a~1', 'run.a_-', 'conversation.a'];
    await Promise.all(logs.map((log) => append(store, log, log)));
    for (const log of logs) expect((await read(store, log)).entries).toEqual([log]);
  });

  test('an entry keeps every byte, and only its own part of a larger buffer', async () => {
    const { store } = await start();
    await store.journal.commit(LOG, EMPTY_LOG, Uint8Array.from([9, ...range(256), 9]).subarray(1, -1), []);
    const { entries } = await store.journal.read(LOG, EMPTY_LOG);
    expect(entries.map((entry) => [...entry])).toEqual([range(256)]);
  });

  test('a read holds every commit that has finished', async () => {
    const { store } = await start();
    let known = EMPTY_LOG;
    for (const n of range(30)) {
      const head = (await store.journal.commit(LOG, known, bytes(`${n}`), []))!;
      expect(await read(store, LOG, known)).toEqual({ entries: [`${n}`], head });
      known = head;
    }
  });

  test('a long log outlasts the store, and goes on from its head', async () => {
    const { store, reopen } = await start();
    const entries = range(300).map(String);
    const head = await append(store, LOG, ...entries);

    const next = await reopen();
    expect(await read(next, LOG)).toEqual({ entries, head });
    expect(await next.journal.commit(LOG, head, bytes('more'), [])).toMatchObject({ position: 301 });
  });

  test('a commit after a head that the log never had appends nothing', async () => {
    const { store } = await start();
    const foreign = await append(store, 'run.b', 'one');
    expect(await store.journal.commit(LOG, foreign, bytes('two'), [])).toBeUndefined();
    expect((await read(store, LOG)).entries).toEqual([]);
  });

  test('of racing commits exactly one wins, and only its jobs are dispatched', async () => {
    const { store, jobs } = await start();
    const winners: string[] = [];
    let head = EMPTY_LOG;
    for (const round of range(10)) {
      const racers = range(8).map((n) => `r${round}.${n}`);
      const heads = await Promise.all(
        racers.map((name) => store.journal.commit(LOG, head, bytes(name), [job(name)])),
      );
      winners.push(...racers.filter((_, n) => heads[n]));
      expect(winners).toHaveLength(round + 1);
      head = heads.find(Boolean)!;
    }
    expect(await read(store, LOG)).toEqual({ entries: winners, head });
    expect(await jobs(winners.length)).toEqual(winners);
  });

  test('a commit signals after its entry can be read, and not at all if it is turned down', async () => {
    const { store, jobs } = await start();
    const { heard } = hear(store, 'changed');
    const reads: ReturnType<typeof read>[] = [];
    store.listen('changed', () => reads.push(read(store, LOG)));
    for (const name of ['won', 'lost'])
      await store.journal.commit(LOG, EMPTY_LOG, bytes(name), [signal('changed', name), job(name)]);
    await store.dispatch([signal('changed', 'last')]);

    await expect.poll(() => heard).toEqual(['won', 'last']);
    expect((await reads[0]!).entries).toEqual(['won']);
    expect(await jobs(1)).toEqual(['won']);
  });

  test.each(['run', 'conversation'])(
    'commits to %s logs that are cut off leave each entry with all its jobs, or neither',
    async (kind) => {
      const { store, reopen, jobs } = await start();
      const ids = range(40).map((n) => `c${n}`);
      const jobsOf = (id: string) => [`${id}.first`, `${id}.second`];
      const commits = ids.map((id) =>
        store.journal.commit(
          `${kind}.${id}`,
          EMPTY_LOG,
          bytes(id),
          jobsOf(id).map((key) => job(key)),
        ),
      );
      const confirmed: string[] = [];
      commits.forEach((commit, n) => commit.then(() => confirmed.push(ids[n]!)).catch(() => undefined));
      await Promise.race(commits);
      const next = await reopen();

      const logs = await Promise.all(ids.map((id) => read(next, `${kind}.${id}`)));
      const stored = logs.flatMap(({ entries }) => entries);
      expect(stored).toEqual(expect.arrayContaining(confirmed));
      const expected = stored.flatMap(jobsOf);
      expect(new Set(await jobs(expected.length))).toEqual(new Set(expected));
    },
  );
}

/** What a journal does beyond that in a broker: it has timers to arm, and can be followed. */
export function brokerJournalContract(start: StartBroker) {
  test('a commit dispatches its jobs, timers and signals, after its entry', async () => {
    const { broker } = await start();
    const reads: ReturnType<typeof read>[] = [];
    broker.listen('changed', () => reads.push(read(broker, LOG)));
    await broker.journal.commit(LOG, EMPTY_LOG, bytes('one'), [
      signal('changed', ''),
      job('call'),
      { kind: 'timer', key: 'a', dueAt: 5 },
    ]);

    expect(bodies(await take(broker, 1))).toEqual(['call']);
    await expect.poll(watchTimers(broker).armed).toEqual({ a: 5 });
    await expect.poll(() => Promise.all(reads)).toMatchObject([{ entries: ['one'] }]);
  });

  test('a commit after an old head neither appends nor dispatches', async () => {
    const { broker } = await start();
    const old = await append(broker, LOG, 'one');
    const head = await append(broker, LOG, 'two');
    const { heard } = hear(broker, 'changed');
    const { armed } = watchTimers(broker);

    const dispatches = [
      job('stale'),
      signal('changed', 'stale'),
      { kind: 'timer', key: 'stale', dueAt: 5 } as const,
    ];
    for (const after of [EMPTY_LOG, old]) {
      expect(await broker.journal.commit(LOG, after, bytes('two'), dispatches)).toBeUndefined();
    }
    await broker.dispatch([signal('changed', 'last'), { kind: 'timer', key: 'last', dueAt: 5 }]);

    expect(await read(broker, LOG)).toEqual({ entries: ['one', 'two'], head });
    expect(await drain(broker)).toEqual([]);
    await expect.poll(() => heard).toEqual(['last']);
    await expect.poll(armed).toEqual({ last: 5 });
  });

  test('following an empty journal is done at once', async () => {
    const { broker } = await start();
    expect(await broker.journal.follow(0, 10)).toEqual({ entries: [], cursor: 0, done: true });
  });

  test.each([1, 3, 6, 100])(
    'following %i at a time gives the entries of all logs in order',
    async (limit) => {
      const { broker } = await start();
      const entries = range(6).map(String);
      for (const n of range(6)) await append(broker, n % 2 ? LOG : 'conversation.b', `${n}`);
      expect((await followToEnd(broker, 0, limit)).entries).toEqual(entries);
    },
  );

  test('a cursor outlasts the broker, and gives only what was committed after it', async () => {
    const { broker, reopen } = await start();
    await append(broker, LOG, 'one', 'two');
    const { cursor } = await followToEnd(broker, 0, 10);
    expect(await broker.journal.follow(cursor, 10)).toEqual({ entries: [], cursor, done: true });

    const next = await reopen();
    await append(next, LOG, 'three');
    expect((await followToEnd(next, cursor, 10)).entries).toEqual(['three']);
  });
}
