import { randomBytes } from 'node:crypto';
import { describe, expect, onTestFinished, test } from 'vitest';
import { backlogsContract } from './backlogs-contract.fixture.ts';
import {
  bytes,
  collect,
  hear,
  range,
  runRelay,
  signal,
  text,
  watchTimers,
  type OpenBroker,
  type StartBroker,
} from './contract.fixture.ts';
import { deadLettersContract } from './dead-letters-contract.fixture.ts';
import { journalContract } from './journal-contract.fixture.ts';
import { queuesContract } from './queues-contract.fixture.ts';
import { retirementContract } from './retirement-contract.fixture.ts';

/** What every implementation of `Broker` must do. */
export function brokerContract(name: string, open: OpenBroker) {
  const start: StartBroker = async () => {
    const store = await open();
    let current = store.broker;
    let stopRelay = async () => {};
    onTestFinished(async () => {
      await stopRelay();
      await current.close();
      await store.dispose();
    });
    await current.opened;
    stopRelay = await runRelay(current);
    return {
      broker: current,
      async reopen() {
        await stopRelay();
        await current.close();
        current = await store.reopen();
        await current.opened;
        stopRelay = await runRelay(current);
        return current;
      },
    };
  };

  describe(`${name} as a broker`, () => {
    test('it is ready from when it has opened until it is closed', async () => {
      const { broker, reopen } = await start();
      expect(broker.isReady()).toBe(true);
      const next = await reopen();
      expect([broker.isReady(), next.isReady()]).toEqual([false, true]);
    });

    describe('journal', () => journalContract(start));
    describe('retiring a log', () => retirementContract(start));
    describe('queues', () => queuesContract(start));
    describe('backlogs', () => backlogsContract(start));
    describe('timers', () => timersContract(start));
    describe('signals', () => signalsContract(start));
    describe('blobs', () => blobsContract(start));
    describe('dead letters', () => deadLettersContract(start));
  });
}

const timer = (key: string, dueAt?: number) => ({ kind: 'timer', key, dueAt }) as const;
const DUE = Date.UTC(2040, 0, 1);

function timersContract(start: StartBroker) {
  test('a watch yields every armed timer, then each change', async () => {
    const { broker } = await start();
    await broker.dispatch([timer('a', DUE), timer('b~1', DUE + 1)]);
    const { armed } = watchTimers(broker);
    await expect.poll(armed).toEqual({ a: DUE, 'b~1': DUE + 1 });

    await broker.dispatch([timer('a', DUE + 2), timer('b~1'), timer('c', 0)]);
    await expect.poll(armed).toEqual({ a: DUE + 2, c: 0 });
  });

  test('timers outlast the broker, each as it was last set', async () => {
    const { broker, reopen } = await start();
    await broker.dispatch([timer('moved', DUE), timer('withdrawn', DUE)]);
    await broker.dispatch([timer('moved', DUE + 1), timer('withdrawn')]);
    await broker.dispatch([timer('last', DUE)]);

    const { armed } = watchTimers(await reopen());
    await expect.poll(armed).toEqual({ moved: DUE + 1, last: DUE });
  });

  test('arming twice, withdrawing twice and withdrawing an unknown timer are harmless', async () => {
    const { broker } = await start();
    const { armed } = watchTimers(broker);
    for (const change of [timer('a', DUE), timer('b', DUE), timer('b'), timer('unknown'), timer('c', DUE)]) {
      await broker.dispatch([change]);
      await broker.dispatch([change]);
    }
    await expect.poll(armed).toEqual({ a: DUE, c: DUE });
  });

  test('a withdrawn timer can be armed again for the same time', async () => {
    const { broker } = await start();
    for (const change of [timer('a', DUE), timer('a'), timer('a', DUE), timer('last', DUE)]) {
      await broker.dispatch([change]);
    }
    await expect.poll(watchTimers(broker).armed).toEqual({ a: DUE, last: DUE });
  });

  test('watches that start amid changes miss none of them', async () => {
    const { broker } = await start();
    const watches = [];
    for (const n of range(20)) {
      const armed = broker.dispatch([timer(`t${n}`, DUE + n)]);
      if (n % 5 === 0) watches.push(watchTimers(broker));
      await armed;
    }
    const all = Object.fromEntries(range(20).map((n) => [`t${n}`, DUE + n]));
    for (const { armed } of watches) await expect.poll(armed).toEqual(all);
  });

  test('a watch ends without an error when its signal aborts, or already has', async () => {
    const { broker } = await start();
    expect(await collect(broker.watchTimers(AbortSignal.abort()))).toEqual([]);

    const { armed, stop } = watchTimers(broker);
    await broker.dispatch([timer('a', DUE)]);
    await expect.poll(armed).toEqual({ a: DUE });
    await expect(stop()).resolves.toBeUndefined();
  });
}

function signalsContract(start: StartBroker) {
  test('a signal reaches every listener of its topic, and no other', async () => {
    const { broker } = await start();
    const listeners = ['run.a', 'run.a', 'run.b'].map((topic) => hear(broker, topic));
    await broker.dispatch([signal('run.a', 'for a'), signal('run.b', 'for b')]);
    await expect.poll(() => listeners.map(({ heard }) => heard)).toEqual([['for a'], ['for a'], ['for b']]);
  });

  test('a signal without a body is heard as no bytes', async () => {
    const { broker } = await start();
    const { heard } = hear(broker, 'run.a');
    await broker.dispatch([{ kind: 'signal', topic: 'run.a' }]);
    await expect.poll(() => heard).toEqual(['']);
  });

  test('a listener hears nothing from before it started or after it stopped', async () => {
    const { broker } = await start();
    const early = hear(broker, 'run.a');
    await broker.dispatch([signal('run.a', 'first')]);
    await expect.poll(() => early.heard).toEqual(['first']);

    early.stop();
    const late = hear(broker, 'run.a');
    await broker.dispatch([signal('run.a', 'second')]);
    await expect.poll(() => late.heard).toEqual(['second']);
    expect(early.heard).toEqual(['first']);
  });

  test('a signal that nobody hears is no error', async () => {
    const { broker } = await start();
    await expect(broker.dispatch([signal('error', 'unheard')])).resolves.toBeUndefined();
  });
}

function blobsContract(start: StartBroker) {
  test.each([0, 1, 20 * 1024 * 1024])('a blob of %i bytes outlasts the broker', async (size) => {
    const { broker, reopen } = await start();
    const content = randomBytes(size);
    await broker.blobs.put('key', content);
    expect(content.equals(await (await reopen()).blobs.get('key'))).toBe(true);
  });

  test('a second put changes nothing', async () => {
    const { broker } = await start();
    await broker.blobs.put('key', bytes('content'));
    await broker.blobs.put('key', bytes('content'));
    expect(text(await broker.blobs.get('key'))).toBe('content');
  });

  test('racing puts of one blob leave it whole for every reader', async () => {
    const { broker } = await start();
    const content = randomBytes(3 * 1024 * 1024);
    const putAndGet = () => broker.blobs.put('key', content).then(() => broker.blobs.get('key'));
    for (const got of await Promise.all(range(3).map(() => putAndGet().then(putAndGet)))) {
      expect(content.equals(got)).toBe(true);
    }
  });

  test('getting a blob that was never put throws', async () => {
    const { broker } = await start();
    await broker.blobs.put('key', bytes('content'));
    await expect(broker.blobs.get('other')).rejects.toThrow();
  });
}
