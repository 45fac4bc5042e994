import { expect, test } from 'vitest';
import type { Broker } from './broker.ts';
import { bytes, range, text, waitingForRelay, type StartBroker } from './contract.fixture.ts';
import { append, followToEnd, read } from './journal-contract.fixture.ts';
import { EMPTY_LOG } from './journal.ts';

const LOG = 'run.a';
const NEVER = new AbortController().signal;

async function retire(broker: Broker, log = LOG) {
  expect(await broker.journal.retire(log, (await read(broker, log)).head, bytes('tombstone'))).toBe(true);
  return (await read(broker, log)).head;
}

const held = async (broker: Broker) => (await followToEnd(broker, 0, 2)).entries;
const has = ({ blobs }: Broker, key: string) => blobs.get(key).then(Boolean, () => false);

export function retirementContract(open: StartBroker) {
  const start: StartBroker = async () => {
    const { broker, reopen } = await open();
    return { broker: waitingForRelay(broker), reopen: () => reopen().then(waitingForRelay) };
  };

  test.each([true, false])('it reads as empty and begins again at once (erased: %s)', async (erased) => {
    const { broker } = await start();
    const old = await append(broker, LOG, 'one', 'two');
    const empty = await retire(broker);
    if (erased) await broker.journal.erase(LOG, NEVER);

    expect(empty.position).toBe(0);
    expect(await broker.journal.read(LOG, old)).toEqual({ entries: [], head: empty, restarted: true });
    expect(await broker.journal.commit(LOG, old, bytes('late'), [])).toBeUndefined();

    const head = await append(broker, LOG, 'A', 'B', 'C');
    expect(head.position).toBe(3);
    for (const after of [EMPTY_LOG, old, empty]) {
      expect(await read(broker, LOG, after)).toEqual({ entries: ['A', 'B', 'C'], head });
      expect((await broker.journal.read(LOG, after)).restarted).toBe(after === old);
    }
  });

  test('a log that has moved on is not retired, and erasing it does nothing', async () => {
    const { broker } = await start();
    const old = await append(broker, LOG, 'one');
    await append(broker, LOG, 'two');
    await broker.blobs.put('a.hash', bytes('large'));

    expect(await broker.journal.retire(LOG, old, bytes('tombstone'))).toBe(false);
    await broker.journal.erase(LOG, NEVER);
    expect([await held(broker), await has(broker, 'a.hash')]).toEqual([['one', 'two'], true]);
  });

  test('of a racing retirement and commit exactly one wins', async () => {
    const { broker } = await start();
    const head = await append(broker, LOG, 'one');
    const { journal } = broker;
    const wins = await Promise.all([
      journal.retire(LOG, head, bytes('')),
      journal.commit(LOG, head, bytes(''), []),
    ]);
    expect(wins.filter(Boolean)).toHaveLength(1);
  });

  test('erasing frees the entries and blobs of that log alone, however many erase at once', async () => {
    const { broker } = await start();
    for (const n of range(3)) for (const log of [LOG, 'run.a~1']) await append(broker, log, `${log} ${n}`);
    const keys = ['a.x', 'a.y', 'a~1.x', 'a-.x', 'A.x', '~conversation~a.x'];
    for (const key of keys) await broker.blobs.put(key, new Uint8Array(600_000));
    await retire(broker);
    await Promise.all(range(3).map(() => broker.journal.erase(LOG, NEVER)));

    expect(await held(broker)).toEqual(['run.a~1 0', 'run.a~1 1', 'run.a~1 2', 'tombstone']);
    expect(await Promise.all(keys.map((key) => has(broker, key)))).toEqual([
      false,
      false,
      true,
      true,
      true,
      true,
    ]);
  });

  test('a late erasure spares the new log, and a blob that it shares with the old one', async () => {
    const { broker } = await start();
    await append(broker, LOG, 'old');
    for (const key of ['a.old', 'a.both']) await broker.blobs.put(key, bytes('large'));
    await retire(broker);
    await broker.blobs.put('a.both', bytes('large'));
    await append(broker, LOG, 'new', 'newer');
    await broker.journal.erase(LOG, NEVER);

    expect(await held(broker)).toEqual(['tombstone', 'new', 'newer']);
    expect([await has(broker, 'a.old'), text(await broker.blobs.get('a.both'))]).toEqual([false, 'large']);
  });

  test('a read that overlaps the erasure gets all of the log or none', async () => {
    const { broker } = await start();
    const head = await append(broker, LOG, ...range(200).map(String));
    const reading = read(broker, LOG);
    await broker.journal.retire(LOG, head, bytes('tombstone'));
    await broker.journal.erase(LOG, NEVER);
    expect([0, 200]).toContain((await reading).entries.length);
  });

  test('followers are told the log and sequence of a tombstone, which is never used again', async () => {
    const { broker, reopen } = await start();
    const old = await append(broker, LOG, 'one');
    const { sequence } = await retire(broker);
    await broker.journal.erase(LOG, NEVER);
    expect((await broker.journal.follow(0, 5)).entries).toMatchObject([{ log: LOG, sequence }]);
    expect(text((await broker.journal.lookUp(sequence)).entry!)).toBe('tombstone');
    await Promise.all(range(2).map(() => broker.journal.forget(sequence)));

    const next = await reopen();
    expect(await next.journal.follow(0, 5)).toEqual({ entries: [], cursor: 0, done: true });
    expect(await next.journal.read(LOG, old)).toEqual({ entries: [], head: EMPTY_LOG, restarted: true });
    expect(await next.journal.lookUp(sequence)).toEqual({ reached: true });
    expect(await next.journal.lookUp(sequence + 1)).toEqual({ reached: false });
    expect((await append(next, 'run.b', 'other')).sequence).toBe(sequence + 1);
  });

  test('a log that began again is whole after its tombstone is forgotten', async () => {
    const { broker } = await start();
    await append(broker, LOG, 'old');
    const { sequence } = await retire(broker);
    await append(broker, LOG, 'A', 'B');
    await broker.journal.erase(LOG, NEVER);
    await broker.journal.forget(sequence);
    await broker.journal.erase(LOG, NEVER);
    await append(broker, LOG, 'C');
    expect((await read(broker, LOG)).entries).toEqual(['A', 'B', 'C']);
  });

  test('a read goes back no further than the last entry that suffices', async () => {
    const { broker } = await start();
    const known = await append(broker, LOG, 'one');
    await append(broker, LOG, 'BASE', 'three', 'BASE', 'five');
    for (const after of [EMPTY_LOG, known]) {
      const { entries, restarted } = await broker.journal.read(LOG, after, (entry) => text(entry) === 'BASE');
      expect([entries.map(text), restarted]).toEqual([['BASE', 'five'], false]);
    }
  });

  test('a trim frees the earlier entries, and the blobs that were not put again, and the log goes on', async () => {
    const { broker } = await start();
    const known = await append(broker, LOG, 'one');
    for (const key of ['a.old', 'a.again', 'ab.other']) await broker.blobs.put(key, bytes(key));
    const mark = await broker.blobs.mark();
    await broker.blobs.put('a.again', bytes('a.again'));
    const { sequence } = await append(broker, LOG, 'two', 'three');
    await Promise.all(range(2).map(() => broker.journal.trim(LOG, sequence, mark, NEVER)));
    const head = await append(broker, LOG, 'four');

    expect([await held(broker), head.position]).toEqual([['three', 'four'], 4]);
    expect(await broker.journal.read(LOG, known)).toMatchObject({
      entries: { length: 2 },
      head,
      restarted: false,
    });
    expect(await Promise.all(['a.old', 'a.again', 'ab.other'].map((key) => has(broker, key)))).toEqual([
      false,
      true,
      true,
    ]);
  });
}
