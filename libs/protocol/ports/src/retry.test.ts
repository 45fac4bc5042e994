import { expect, test } from 'vitest';
import { Unavailable } from './broker.ts';
import { backoffMs, repeatUntilAborted, retryOutages } from './retry.ts';

/** A clock that notes each pause and ends it at once, and a log that notes its errors. */
function observed() {
  const pauses = [];
  const errors = [];
  const after = (ms, callback) => {
    pauses.push(ms);
    const immediate = setImmediate(callback);
    return () => clearImmediate(immediate);
  };
  return { pauses, errors, clock: { now: () => 0, after }, log: { error: (...entry) => errors.push(entry) } };
}

const failingWith =
  (...errors) =>
  () =>
    errors.length > 0 ? Promise.reject(errors.shift()) : Promise.resolve('done');

test('outages are waited out, and any other error is thrown', async () => {
  const { clock, pauses } = observed();
  const { signal } = new AbortController();
  const outage = new Unavailable('away');

  expect(await retryOutages(clock, signal, failingWith(outage, outage))).toBe('done');
  await expect(retryOutages(clock, signal, failingWith(new Error('bug')))).rejects.toThrow('bug');
  await expect(retryOutages(clock, AbortSignal.abort(), failingWith(outage))).rejects.toBe(outage);
  expect(pauses).toEqual([250, 250]);
});

test('background work goes on after any error, and logs those that are no outage and no abort', async () => {
  const core = observed();
  const stop = new AbortController();
  const step = failingWith(new Unavailable('away'), new Error('bug'));

  await repeatUntilAborted(core, stop.signal, { failure: 'Held up.', retryMs: 7 }, async () => {
    await step();
    stop.abort();
    stop.signal.throwIfAborted();
  });

  expect(core.errors).toEqual([[{ error: 'bug' }, 'Held up.']]);
  expect(core.pauses).toEqual([7, 7]);
});

test('a backoff doubles up to half a minute', () => {
  expect([1, 2, 3, 8, 2000].map(backoffMs)).toEqual([250, 500, 1000, 30_000, 30_000]);
});
