import { systemClock } from '@pawl/ports';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { LiveText } from './live-text.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

/** The store is away throughout, which must disturb nothing. */
function write() {
  const pieces = [];
  const ports = {
    clock: systemClock,
    store: {
      dispatch: () => Promise.reject(new Error('Away.')),
      listen() {
        throw new Error('Away.');
      },
    },
    callers: { tell: (_, { data }) => pieces.push([data.offset, data.text]) },
  };
  return { pieces, live: new LiveText(ports, {}, { runId: 'r1', effectId: 'e', attempt: 1 }) };
}

test('tokens go out ten times a second, and the rest at the end', () => {
  const { live, pieces } = write();
  for (let token = 0; token < 25; token += 1) {
    live.add('a');
    vi.advanceTimersByTime(10);
  }
  live.flush();
  expect(pieces).toEqual([
    [0, 'a'.repeat(10)],
    [10, 'a'.repeat(10)],
    [20, 'a'.repeat(5)],
  ]);
  expect(vi.getTimerCount()).toBe(0);
});

test('a long text is split, and never inside a surrogate pair', () => {
  const { live, pieces } = write();
  live.add(`${'a'.repeat(16_383)}🙂\ud83d`);
  live.flush();
  live.add('\ude42');
  live.flush();
  expect(pieces).toEqual([
    [0, 'a'.repeat(16_383)],
    [16_383, '🙂'],
    [16_385, '🙂'],
  ]);
});
