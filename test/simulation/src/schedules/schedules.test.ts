import { describe, expect, test } from 'vitest';
import { Batch, describeFailure } from '../batch.ts';
import { PAYMENTS_EVERY, SCHEDULES_EVERY, simulate } from '../simulate.ts';
import { NO_OVERLAP, ONE_RUN_A_TICK } from './audit.ts';

const PATIENTLY = { timeout: 300_000 };
const SEEDS = Array.from({ length: 300 }, (_, n) => (n + 1) * SCHEDULES_EVERY).filter(
  (seed) => seed % PAYMENTS_EVERY !== 0,
);

test('schedules tick through kills and expiry, and break no invariant', PATIENTLY, async () => {
  const batch = new Batch();
  for (const seed of SEEDS.slice(0, 8)) batch.add(await simulate(seed));
  expect(batch.failures.map(describeFailure)).toEqual([]);
  expect(Object.keys(batch.reached)).toEqual(
    expect.arrayContaining(['tick on time', 'tick that was caught up', 'scheduled run that expired']),
  );
});

test('a seed with schedules gives the same trace every time', PATIENTLY, async () => {
  const traces = [[], []];
  for (const lines of traces) await simulate(SEEDS[0], { print: (line) => lines.push(line) });
  expect(traces[0]).toEqual(traces[1]);
});

/** Makes each process find these logs empty at its first look. */
const forgetting =
  (isForgotten) =>
  ({ broker: { journal } }) => {
    const { read } = journal;
    const seen = new Set();
    journal.read = async (log, ...rest) => {
      const tail = await read(log, ...rest);
      const isFirst = !seen.has(log);
      seen.add(log);
      return isFirst && isForgotten(log) ? { ...tail, entries: [] } : tail;
    };
  };

const BUGS = {
  'forgetting at a restart how far a schedule has got': {
    breaks: ONE_RUN_A_TICK,
    finds: /started a second run/,
    plant: forgetting((log) => /^schedule\.(?!timings)/.test(log)),
  },
  'taking every schedule for a new one at a restart': {
    breaks: ONE_RUN_A_TICK,
    finds: /started no run/,
    plant: forgetting((log) => log === 'schedule.timings'),
  },
  'allowing overlap whatever the setting': {
    breaks: NO_OVERLAP,
    finds: /started while/,
    plant({ settings }) {
      if (settings.schedules) settings.schedules.alone.overlap = 'allow';
    },
  },
};

describe.each(Object.entries(BUGS))('the planted bug of %s', (_, { breaks, finds, plant }) => {
  test('is found, by a seed that passes without it', PATIENTLY, async () => {
    const isFound = (result) =>
      result?.violations.some(({ invariant, detail }) => invariant === breaks && finds.test(detail));
    let result;
    for (const seed of SEEDS) if (isFound((result = await simulate(seed, { tamper: plant })))) break;
    expect(isFound(result)).toBe(true);
    expect((await simulate(result.seed)).violations).toEqual([]);
  });
});
