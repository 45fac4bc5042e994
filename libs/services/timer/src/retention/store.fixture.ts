import { openJetStream } from '@pawl/jetstream';
import { iso } from '@pawl/kernel';
import { EMPTY_LOG, ownerOf, systemClock } from '@pawl/ports';
import { startNats } from '@pawl/servers';
import { openSqlite } from '@pawl/sqlite';
import { onTestFinished, vi } from 'vitest';
import { runRelay, waitingForRelay } from '../../../../protocol/ports/src/contract.fixture.ts';
import { listing } from '../../../../protocol/ports/src/listing.fixture.ts';
import { Core } from '../../../../runtime/src/core.ts';
import { Ledger } from '../../../../runtime/src/journal/ledger.ts';
import { Sweeper } from './sweeper.ts';

export const DAY = 86_400_000;
export const NEVER = new AbortController().signal;

async function openBroker(kind, log) {
  const embedded = openSqlite({ file: ':memory:', clock: systemClock });
  onTestFinished(() => embedded.broker.close());
  if (kind === 'SQLite') return embedded;

  const nats = await startNats();
  const { broker, callers } = await openJetStream({ url: nats.url, replicas: 1, leaseSeconds: 1, log });
  onTestFinished(() => broker.close().then(() => nats.stop()));
  await broker.opened;
  onTestFinished(await runRelay(broker));
  return { broker: waitingForRelay(broker), callers, index: embedded.index };
}

/** A store with a retention of one day and a clock that the test moves. Runs are written as their bare outlines. */
export async function openStore(kind) {
  const log = { info() {}, warn() {}, error: vi.fn() };
  const ports = await openBroker(kind, log);
  const { journal, blobs } = ports.broker;
  let now = Date.UTC(2030, 0, 1);
  const clock = { ...systemClock, now: () => now };
  const process = (own = {}) => new Core({ ...ports, clock, log, ...own }, { defaults: {} });
  const core = process();
  const ledger = new Ledger(
    { journal, values: core.values, clock },
    { kind: 'run', initial: {}, fold: () => ({}) },
  );

  const write = (id, event, summary?) =>
    ledger.update(id, () => ({
      input: {},
      events: [event],
      consequences: async () => ({ dispatches: [], listing: summary && listing(id, summary) }),
    }));

  return {
    ...ports,
    core,
    errors: log.error,
    now: clock.now,
    pass: (ms) => (now += ms),
    sweeper: (own?) => new Sweeper(process(own), 1),

    async begin(id, { children = [], conversationId = undefined } = {}) {
      await write(
        id,
        { type: 'run.started', data: { start: { id, type: 'agent:run', conversationId } } },
        {},
      );
      await blobs.put(`${id}.hash`, Uint8Array.of(1));
      for (const child of children) await write(id, { type: 'child.started', data: { id: child } });
      if (conversationId) await core.conversations.join(conversationId, { id });
    },
    async end(id, conversationId?) {
      await write(id, { type: 'run.completed', data: {} }, { status: 'completed', endedAt: iso(now) });
      if (conversationId) await core.conversations.leave(conversationId, id, true);
    },

    exists: async (id) => (await journal.read(`run.${id}`, EMPTY_LOG)).entries.length > 0,
    hasBlob: (id) => blobs.get(`${ownerOf(`run.${id}`)}.hash`).then(Boolean, () => false),
    /** The log of each entry and tombstone that is stored. */
    stored: async () => (await journal.follow(0, 1000)).entries.map(({ log }) => log),
    listed: async () => (await ports.index.runs({ limit: 100 })).items.map(({ id }) => id).sort(),
  };
}

/** The same broker, which calls `before` ahead of each operation on its journal. */
export function intercepted(broker, before) {
  const journal = new Proxy(broker.journal, {
    get: (target, name) =>
      target[name] &&
      (async (...args) => {
        await before(name);
        return target[name](...args);
      }),
  });
  return { ...broker, journal };
}
