import { systemClock } from '@pawl/ports';
import { describe, expect, onTestFinished, test } from 'vitest';
import { Core } from '../../../../runtime/src/core.ts';
import { Retention } from './retention.ts';
import { DAY, NEVER, openStore } from './store.fixture.ts';

describe.each(['SQLite', 'JetStream'])('on %s', (kind) => {
  const retentionOf = (store, retentionDays?) =>
    new Retention(new Core(store.core, { defaults: {}, streams: { retentionDays } }));

  test("a process without the setting keeps to the installation's, and follows a change of it", async () => {
    const store = await openStore(kind);
    await retentionOf(store, 365).storeSetting();
    for (const [id, days] of [
      ['last-year', 330],
      ['last-month', 40],
    ]) {
      await store.begin(id);
      await store.end(id);
      store.pass(days * DAY);
    }

    const unconfigured = retentionOf(store);
    await unconfigured.storeSetting();
    const stop = new AbortController();
    const enforcing = unconfigured.enforce(stop.signal);
    onTestFinished(() => (stop.abort(), enforcing));
    await expect
      .poll(store.stored)
      .toEqual(['store.retention', 'run.last-month', 'run.last-month', 'run.last-year']);

    await retentionOf(store, 35).storeSetting();
    await expect.poll(() => store.exists('last-month')).toBe(false);
  });

  test('a dead letter expires one retention after it was made', async () => {
    const store = await openStore(kind);
    const { deadLetters } = store.broker;
    await deadLetters.add({ source: 'agent.run', reason: 'A bad id.', body: new Uint8Array(600_000) });
    const [{ at }] = (await deadLetters.list({ limit: 1 })).items;
    const sweepAt = (now) => store.sweeper({ clock: { ...systemClock, now: () => now } }).sweep(NEVER);

    expect(await sweepAt(at + DAY - 1)).toBe(at + DAY);
    expect(await deadLetters.count()).toBe(1);
    await sweepAt(at + DAY);
    expect(await deadLetters.count()).toBe(0);
  });
});
