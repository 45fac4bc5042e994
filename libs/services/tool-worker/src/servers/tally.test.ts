import { expect, test } from 'vitest';
import { Tally } from './tally.ts';

test("another worker's reports use up notifications, whichever comes first", () => {
  const tally = new Tally(1);
  tally.notified(0);
  tally.recorded(3, 0);
  tally.notified(1);
  expect(tally.unreported).toBe(0);
  tally.notified(2);
  expect(tally.unreported).toBe(1);
});

test('an update whose notification never came does not swallow a much later one', () => {
  const tally = new Tally(1);
  tally.recorded(2, 0);
  tally.notified(60_000);
  expect(tally.unreported).toBe(1);
});

test('one report answers a burst, but not a notification that came after the read', () => {
  const tally = new Tally(1);
  for (const now of [0, 1, 2]) tally.notified(now);
  tally.merge();
  tally.notified(3);
  tally.recorded(2, 4);
  expect(tally.unreported).toBe(1);
});
