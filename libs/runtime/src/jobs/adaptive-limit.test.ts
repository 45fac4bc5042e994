import { expect, test } from 'vitest';
import { AdaptiveLimit } from './adaptive-limit.ts';

test('a long line gets fewer slots while the loop is busy, and all of them again once it is not', () => {
  let [now, idle] = [0, 0];
  const limit = new AdaptiveLimit({ now: () => now, idleMs: () => idle }, 64);
  const after = (samples, idleShare) => {
    for (let n = 0; n < samples; n++) {
      [now, idle] = [now + 100, idle + 100 * idleShare];
      limit.current(1000);
    }
    return limit.current(1000);
  };
  expect([after(10, 0), limit.current(10), after(100, 0.5)]).toEqual([6, 64, 64]);
});
