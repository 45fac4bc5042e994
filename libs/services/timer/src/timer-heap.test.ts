import fc from 'fast-check';
import { expect, test } from 'vitest';
import { TimerHeap } from './timer-heap.ts';

test('whatever is armed, moved and withdrawn, exactly the due timers come out, earliest first', () => {
  const change = fc.tuple(fc.constantFrom(...'abcdefgh'), fc.option(fc.nat(100), { nil: undefined }));
  const property = fc.property(fc.array(change, { size: 'medium' }), (changes) => {
    const heap = new TimerHeap();
    for (const [key, dueAt] of changes) heap.set(key, dueAt);
    const expected = [...new Map(changes).values()].filter((dueAt) => dueAt <= 50).sort((a, b) => a - b);
    expect(heap.takeDue(50, 99).map(({ dueAt }) => dueAt)).toEqual(expected);
    expect(heap.takeDue(50, 99)).toEqual([]);
  });
  fc.assert(property, { seed: 1 });
});
