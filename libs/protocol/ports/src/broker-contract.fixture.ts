import { describe, expect, onTestFinished, test } from 'vitest';
import { backlogsContract } from './backlogs-contract.fixture.ts';
import {
  bodies,
  collect,
  drain,
  range,
  runRelay,
  take,
  watchTimers,
  type OpenBroker,
  type StartBroker,
} from './contract.fixture.ts';
import { deadLettersContract } from './dead-letters-contract.fixture.ts';
import { brokerJournalContract } from './journal-contract.fixture.ts';
import { queuesContract } from './queues-contract.fixture.ts';
import { retirementContract } from './retirement-contract.fixture.ts';
import { storeContract } from './store-contract.fixture.ts';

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

  storeContract(name, async () => {
    const started = await start();
    let { broker } = started;
    return {
      store: broker,
      reopen: async () => (broker = await started.reopen()),
      async jobs(count) {
        const leases = await take(broker, count);
        for (const lease of leases) lease.ack();
        return [...bodies(leases), ...(await drain(broker))];
      },
    };
  });

  describe(`${name} as a broker`, () => {
    describe('journal', () => brokerJournalContract(start));
    describe('retiring a log', () => retirementContract(start));
    describe('queues', () => queuesContract(start));
    describe('backlogs', () => backlogsContract(start));
    describe('timers', () => timersContract(start));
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
