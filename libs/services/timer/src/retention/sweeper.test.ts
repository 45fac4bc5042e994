import { EMPTY_LOG, retryOutages, systemClock, Unavailable } from '@pawl/ports';
import { encodeEntry } from '@pawl/protocol';
import { describe, expect, test, vi } from 'vitest';
import { Indexer } from '../../../../runtime/src/runs/indexer.ts';
import { DAY, intercepted, NEVER, openStore } from './store.fixture.ts';
import { Sweeper } from './sweeper.ts';

const TREE = ['r', 'r~a', 'r~a~x', 'r~b'];

/** A finished root, with two children, a grandchild and a child that never started. */
async function plant(store, { root = 'r', conversationId = undefined } = {}) {
  await store.begin(root, { children: ['a', 'b', 'never'], conversationId });
  await store.broker.blobs.put(`${root}~never.hash`, Uint8Array.of(1));
  await store.begin(`${root}~a`, { children: ['x'] });
  for (const id of [`${root}~a~x`, `${root}~b`]) await store.begin(id);
  for (const id of [`${root}~a~x`, `${root}~a`, `${root}~b`]) await store.end(id);
  await store.end(root, conversationId);
}

const each = (ids, ask) => Promise.all(ids.map(ask));

describe.each(['SQLite', 'JetStream'])('on %s', (kind) => {
  test('a tree goes when its retention is over, and its tombstones a retention later', async () => {
    const store = await openStore(kind);
    const sweeper = store.sweeper();
    await plant(store);
    await store.begin('live');
    store.pass(DAY - 1);
    expect(await sweeper.sweep(NEVER)).toBe(store.now() + 1);
    expect(await each(TREE, store.exists)).not.toContain(false);

    store.pass(1);
    await sweeper.sweep(NEVER);
    expect(await store.stored()).toEqual(
      ['live', 'r~a~x', 'r~a', 'r~b', 'r~never', 'r'].map((id) => `run.${id}`),
    );
    expect(await each([...TREE, 'r~never'], store.hasBlob)).not.toContain(true);
    expect(await store.listed()).toEqual(['live']);

    store.pass(DAY);
    await sweeper.sweep(NEVER);
    expect([await store.stored(), await store.hasBlob('live')]).toEqual([['run.live'], true]);
  });

  test.each([
    ['a live root keeps its finished child', 'r~a', 'r'],
    ['a live child keeps its finished root', 'r', 'r~a'],
  ])('%s, until a retention after its own end', async (_, first, last) => {
    const store = await openStore(kind);
    const sweeper = store.sweeper();
    const existAfter = async (ms) => {
      store.pass(ms);
      await sweeper.sweep(NEVER);
      return each(['r', 'r~a'], store.exists);
    };
    await store.begin('r', { children: ['a'] });
    await store.begin('r~a');
    await store.end(first);
    expect(await existAfter(100 * DAY)).toEqual([true, true]);
    await store.end(last);
    expect(await existAfter(DAY - 1)).toEqual([true, true]);
    expect(await existAfter(1)).toEqual([false, false]);
  });

  test('a conversation keeps all its runs while one is live or recent, and then goes with them', async () => {
    const store = await openStore(kind);
    const sweeper = store.sweeper();
    const existAfter = async (ms) => {
      store.pass(ms);
      await sweeper.sweep(NEVER);
      return each(['one', 'two'], store.exists);
    };
    await store.begin('one', { conversationId: 'chat' });
    await store.end('one', 'chat');
    store.pass(DAY - 1);
    await store.begin('two', { conversationId: 'chat' });
    expect(await existAfter(100 * DAY)).toEqual([true, true]);
    await store.end('two', 'chat');
    expect(await existAfter(DAY - 1)).toEqual([true, true]);
    expect(await existAfter(1)).toEqual([false, false]);
    await existAfter(DAY);
    expect(await store.stored()).toEqual([]);
  });

  test('a sweep that dies at any step is completed by the next', { timeout: 240_000 }, async () => {
    const store = await openStore(kind);
    let deaths = 0;
    for (let died = true; died; deaths++) {
      const root = `r${deaths}`;
      await plant(store, { root, conversationId: root });
      // The signal is asked between deletes, so the sweep also dies within an erasure.
      let steps = 0;
      const step = () => {
        if (steps++ >= deaths) throw new Unavailable('Died.');
      };
      const signal = Object.assign(new AbortController().signal, { throwIfAborted: step });
      store.pass(DAY);
      died = await store
        .sweeper({ broker: intercepted(store.broker, step) })
        .sweep(signal)
        .then(() => false, Boolean);

      const next = store.sweeper();
      await next.sweep(NEVER);
      expect(await store.stored()).toHaveLength(6);
      const ids = [...TREE, 'r~never'].map((id) => root + id.slice(1));
      expect([...(await each(ids, store.exists)), ...(await each(ids, store.hasBlob))]).not.toContain(true);
      store.pass(DAY);
      await next.sweep(NEVER);
      expect([await store.stored(), await store.listed()]).toEqual([[], []]);
    }
    expect(deaths).toBeGreaterThan(30);
    expect(store.errors).not.toHaveBeenCalled();
  });

  test(
    'a sweeper that is held up at any step spares the new runs that take the ids',
    { timeout: 240_000 },
    async () => {
      const store = await openStore(kind);
      let pauses = 0;
      for (let paused = true; paused; pauses++) {
        const root = `r${pauses}`;
        const ids = TREE.map((id) => root + id.slice(1));
        await plant(store, { root });
        store.pass(DAY);
        paused = false;
        let steps = 0;
        const broker = intercepted(store.broker, async () => {
          if (steps++ !== pauses) return;
          paused = true;
          await store.sweeper().sweep(NEVER);
          await plant(store, { root });
        });
        await store
          .sweeper({ broker })
          .sweep(NEVER)
          .catch((error) => expect(error).toBeInstanceOf(Unavailable));

        const found = [...(await each(ids, store.exists)), ...(await each(ids, store.hasBlob))];
        expect(found).not.toContain(!paused);
        for (let day = 0; day < 2; day++) {
          store.pass(DAY);
          await store.sweeper().sweep(NEVER);
        }
      }
      expect(pauses).toBeGreaterThan(15);
    },
  );

  test('several sweepers at once do the work of one', async () => {
    const store = await openStore(kind);
    for (const root of ['p', 'q']) await plant(store, { root, conversationId: 'chat' });
    store.pass(DAY);
    // One that another overtakes gives way, and comes again.
    const sweepers = [1, 2, 3].map(() => store.sweeper());
    await Promise.all(
      sweepers.map((sweeper) => retryOutages(systemClock, NEVER, () => sweeper.sweep(NEVER))),
    );
    expect(await store.stored()).toHaveLength(11);
    expect(await each(['p', 'q', 'p~a', 'q~a~x'], store.exists)).not.toContain(true);
  });

  test.each([
    ['runs', () => undefined],
    ['conversations', (id) => id],
    ['the runs of one conversation', () => 'chat'],
  ])('%s expire side by side, and so do their tombstones', async (_, conversationOf) => {
    const store = await openStore(kind);
    const ids = Array.from({ length: 20 }, (_, n) => `r${n}`);
    for (const id of ids) {
      await store.begin(id, { conversationId: conversationOf(id) });
      await store.end(id, conversationOf(id));
    }
    const { journal } = store.broker;
    let [underWay, most] = [0, 0];
    /** An erasure lasts until all the others have begun, which a sweeper that takes them in turn never gets to. */
    const broker = intercepted(store.broker, async (name) => {
      if (name !== 'erase' || most === ids.length) return;
      most = ++underWay;
      await expect.poll(() => most).toBe(ids.length);
    });
    const sweeper = store.sweeper({ broker });
    for (let day = 0; day < 2; day++) {
      [underWay, most] = [0, 0];
      store.pass(DAY);
      await sweeper.sweep(NEVER);
    }
    expect((await journal.follow(0, 10)).entries).toEqual([]);
  });

  test('a metric shows how long the oldest expiry is overdue, until it is done', async () => {
    const store = await openStore(kind);
    await store.begin('r');
    await store.end('r');
    store.pass(DAY + 90_000);
    const lag = async () => (await store.core.metrics.expiryLag.reading.get()).values[0].value;
    const sweeper = new Sweeper(store.core, 1);

    vi.spyOn(store.core.conversations, 'logHolding').mockRejectedValueOnce(new Unavailable('Away.'));
    await expect(sweeper.sweep(NEVER)).rejects.toThrow('Away.');
    expect(await lag()).toBe(90);
    await sweeper.sweep(NEVER);
    expect([await lag(), await store.exists('r')]).toEqual([0, false]);
  });

  test('a pass reads nothing again, and waits a whole retention when nothing has ended', async () => {
    const store = await openStore(kind);
    await store.begin('live', { children: ['a'] });
    await store.begin('live~a');
    await store.end('live~a');
    const operations = [];
    const sweeper = store.sweeper({ broker: intercepted(store.broker, (name) => operations.push(name)) });
    expect(await sweeper.sweep(NEVER)).toBe(store.now() + DAY);
    await sweeper.sweep(NEVER);
    expect(operations).toEqual(['follow']);

    store.pass(DAY);
    expect(await sweeper.sweep(NEVER)).toBe(store.now() + DAY);
    expect(operations).toEqual(['follow', 'follow']);
  });

  test('runs expire while the index is down, and their tombstones wait for it', async () => {
    const store = await openStore(kind);
    await store.begin('r');
    await store.end('r');
    await store.core.indexer.catchUp(5);
    const down = vi.spyOn(store.index, 'cursor').mockRejectedValue(new Unavailable('Down.'));
    const sweeper = store.sweeper();
    for (let day = 0; day < 3; day++) {
      store.pass(DAY);
      await sweeper.sweep(NEVER);
    }
    expect([await store.exists('r'), await store.stored(), await store.listed()]).toEqual([
      false,
      ['run.r'],
      ['r'],
    ]);

    down.mockRestore();
    await sweeper.sweep(NEVER);
    expect([await store.stored(), await store.listed()]).toEqual([[], []]);
  });

  test('a damaged journal is reported and kept, and later runs still expire', async () => {
    const store = await openStore(kind);
    const { journal } = store.broker;
    for (const id of ['damaged', 'whole']) await store.begin(id).then(() => store.end(id));
    await journal.commit(
      'run.damaged',
      (await journal.read('run.damaged', EMPTY_LOG)).head,
      new Uint8Array(),
      [],
    );
    store.pass(DAY);
    const sweeper = store.sweeper();
    await vi.waitFor(() => sweeper.sweep(NEVER), 10_000);

    expect(await each(['damaged', 'whole'], store.exists)).toEqual([true, false]);
    expect(store.errors.mock.calls).toMatchObject([[{ log: 'run.damaged' }, expect.any(String)]]);
  });

  test('a snapshot whose blob another sweeper has just expired is not taken for damaged', async () => {
    const store = await openStore(kind);
    const { journal, blobs } = store.broker;
    await store.begin('r');
    const snapshot = {
      seq: 1,
      start: { id: 'r', type: 'agent:run' },
      pending: [],
      children: [],
      state: 'x'.repeat(100_000),
    };
    const entry = await encodeEntry(store.core.values, 'r', {
      at: store.now(),
      snapshot,
      input: {},
      events: [],
    });
    await journal.commit('run.r', (await journal.read('run.r', EMPTY_LOG)).head, entry, []);
    await store.end('r');
    store.pass(DAY);

    const get = vi.fn(async (key) => {
      await store.sweeper().sweep(NEVER);
      return blobs.get(key);
    });
    await store.sweeper({ broker: { ...store.broker, blobs: { get } } }).sweep(NEVER);
    expect(get.mock.settledResults).toMatchObject([{ type: 'rejected' }]);
    expect(await store.exists('r')).toBe(false);
  });

  test.each([1, 2, 3])(
    'an index starts over on a restored journal that has grown to %i runs',
    async (length) => {
      const [lost, restored] = [await openStore(kind), await openStore(kind)];
      for (const id of ['lost1', 'lost2']) await lost.begin(id);
      await lost.core.indexer.catchUp(5);
      const ids = ['a', 'b', 'c'].slice(0, length);
      for (const id of ids) await restored.begin(id);

      expect(await new Indexer(restored.broker.journal, lost.index, restored.core).catchUp(5)).toBe(true);
      expect(await lost.listed()).toEqual(ids);
    },
  );
});
