import { systemClock } from '@pawl/ports';
import { expect, test } from 'vitest';
import { metersContract } from '../../../protocol/ports/src/meters-contract.fixture.ts';
import { LocalMeters } from './local-meters.ts';
import { limitsOn } from './quota.ts';
import { Reservation } from './reservation.ts';

metersContract(() => new LocalMeters(systemClock));

test('for ten minutes of demand, every sliding minute is within the limits, and most of them are used', async () => {
  let now = 0;
  const clock = { now: () => now };
  const meters = new LocalMeters(clock);
  const quota = { provider: 'openai', requestsPerMinute: 60, tokensPerMinute: 30_000 };
  const limits = limitsOn([quota], 'model.openai', 'm');
  const calls = [];
  for (; now < 600_000; now += 100) {
    for (const { reservation, usage } of calls.filter(({ endsAt }) => endsAt === now))
      await meters.amend(reservation.afterwards({ ok: true, usage }));
    const reservation = new Reservation(clock, limits, 1000, 30_000);
    if ((await meters.take({ id: 'line', since: now }, reservation.whileRunning())) > 0) continue;
    reservation.markSent();
    const arrivesAt = now + ((calls.length * 700) % 2000);
    const usage = { inputTokens: now < 300_000 ? 100 : 900, outputTokens: 100 };
    calls.push({ reservation, usage, arrivesAt, endsAt: arrivesAt + 100 + ((calls.length * 1300) % 5000) });
  }
  const busiest = (when, weight) =>
    Math.max(
      ...calls.map((first) =>
        calls
          .filter((call) => call[when] >= first[when] && call[when] < first[when] + 60_000)
          .reduce((sum, call) => sum + weight(call), 0),
      ),
    );
  const tokens = ({ usage }) => usage.inputTokens + usage.outputTokens;

  expect(busiest('arrivesAt', () => 1)).toBe(60);
  expect([busiest('arrivesAt', tokens), busiest('endsAt', tokens)]).toEqual([30_000, 30_000]);
  expect(calls.length).toBeGreaterThan(0.9 * (5 * 60 + 5 * 30));
});
