import { onTestFinished } from 'vitest';
import type { Broker } from './broker.ts';
import { systemClock } from './clock.ts';
import type { Dispatch, Signal, TimerChange } from './dispatch.ts';
import type { Lease, QueueName } from './queues.ts';
import { retryOutages } from './retry.ts';
import type { Signals, Store } from './store.ts';

/** Gives a fresh, empty store. `reopen` is called after the suite has closed the broker; `dispose` likewise. */
export type OpenBroker = () => Promise<{
  broker: Broker;
  reopen(): Promise<Broker>;
  dispose(): Promise<void>;
}>;

/** The broker of one test. `reopen` closes it and gives its successor. */
export type StartBroker = () => Promise<{ broker: Broker; reopen(): Promise<Broker> }>;

/** The store of one test. `reopen` closes it and gives its successor. */
export type StartStore = () => Promise<{
  store: Store;
  reopen(): Promise<Store>;
  /** Waits for so many jobs of committed entries, then gives the bodies of all that there are. */
  jobs(count: number): Promise<string[]>;
}>;

export const QUEUE = 'tool.orders';

export const bytes = (text: string) => new TextEncoder().encode(text);
export const text = (body: Uint8Array) => new TextDecoder().decode(body);
export const bodies = (leases: readonly Lease[]) => leases.map(({ job }) => text(job.body));
export const range = (length: number) => Array.from({ length }, (_, n) => n);

export function job(key: string, body = key, queue: QueueName = QUEUE): Dispatch {
  return { kind: 'job', queue, key, body: bytes(body) };
}

export async function collect<Item>(items: AsyncIterable<Item>) {
  const all: Item[] = [];
  for await (const item of items) all.push(item);
  return all;
}

/** Pulls until it has so many leases, however early each pull ends. */
export async function take(broker: Broker, count: number, queue: QueueName = QUEUE) {
  const source = broker.queues.source(queue);
  const signal = AbortSignal.timeout(20_000);
  const leases: Lease[] = [];
  while (leases.length < count) {
    if (signal.aborted) throw new Error(`Expected ${count} jobs, but got: ${bodies(leases).join(', ')}`);
    leases.push(...(await collect(source.pull(count - leases.length, signal))));
  }
  return leases;
}

export async function takeOne(broker: Broker, queue: QueueName = QUEUE) {
  return (await take(broker, 1, queue))[0]!;
}

/** Acknowledges and gives every job that is waiting. A marker sent behind them shows where they end. */
export async function drain(broker: Broker, queue: QueueName = QUEUE) {
  const marker = `end.${crypto.randomUUID()}`;
  await broker.dispatch([job(marker, marker, queue)]);
  const found: string[] = [];
  for (;;) {
    const lease = await takeOne(broker, queue);
    lease.ack();
    if (text(lease.job.body) === marker) return found;
    found.push(text(lease.job.body));
  }
}

/** Hands on what entries set going, as a reducer's relay does, until the returned function is called. */
export async function runRelay(broker: Broker) {
  const { relay } = broker;
  const stopping = new AbortController();
  await relay?.maintain();
  const ended = (async () => {
    while (relay && !stopping.signal.aborted) {
      for await (const lease of relay.source.pull(64, stopping.signal)) {
        await broker.dispatch(await lease.job.dispatches());
        lease.ack();
      }
    }
  })();
  return () => {
    stopping.abort();
    return ended;
  };
}

/** The same broker, whose `retire` and `trim` wait for the relay to pass the log. */
export function waitingForRelay(broker: Broker): Broker {
  const { journal } = broker;
  const patiently =
    (name) =>
    (...args) =>
      retryOutages(systemClock, AbortSignal.timeout(20_000), () => journal[name](...args));
  return {
    ...broker,
    journal: Object.assign(Object.create(journal), { retire: patiently('retire'), trim: patiently('trim') }),
  };
}

/** Keeps a map of the armed timers up to date, as a timer service does. */
export function watchTimers(broker: Broker) {
  const abort = new AbortController();
  const armed = new Map<string, number>();
  const changes: TimerChange[] = [];
  const ended = (async () => {
    for await (const change of broker.watchTimers(abort.signal)) {
      changes.push(change);
      if (change.dueAt === undefined) armed.delete(change.key);
      else armed.set(change.key, change.dueAt);
    }
  })();
  const stop = () => {
    abort.abort();
    return ended;
  };
  onTestFinished(stop);
  return { armed: () => Object.fromEntries(armed), changes, stop };
}

export function hear(signals: Signals, topic: string) {
  const heard: string[] = [];
  const stop = signals.listen(topic, (body) => heard.push(text(body)));
  return { heard, stop };
}

export function signal(topic: string, body: string): Signal {
  return { kind: 'signal', topic, body: bytes(body) };
}
