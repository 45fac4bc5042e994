import { expect, test } from 'vitest';
import { TransientMap, TransientSet } from './transient.ts';

test.each([1, 10, 500])('a map of about %i entries agrees with a Map however many pass through', (size) => {
  const [map, model] = [new TransientMap(), new Map()];
  for (const each of [map, model]) each.set('lasting', 'first');
  for (let n = 0; n < 3000; n++) {
    for (const each of [map, model]) {
      each.set(n, `value ${n}`);
      each.delete(n - size);
    }
    expect([map.size, map.get(n), map.get(n - size)]).toEqual([model.size, `value ${n}`, undefined]);
  }
  expect(map.entries()).toEqual([...model]);
});

test('a set can be emptied while it is walked', () => {
  const set = new TransientSet();
  const values = Array.from({ length: 500 }, (_, n) => n);
  for (const value of values) set.add(value);

  const walked = [];
  for (const value of set.values()) {
    walked.push(value);
    set.delete(value);
  }

  expect([walked, set.values()]).toEqual([values, []]);
});
