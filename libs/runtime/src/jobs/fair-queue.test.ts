import { expect, test } from 'vitest';
import { FairQueue } from './fair-queue.ts';

function queueOf(...flows) {
  const queue = new FairQueue();
  let since = 0;
  const add = (count, flow) => {
    for (let n = 0; n < count; n++) queue.add({ ...flow, since: since++ });
  };
  const serve = (count) =>
    Array.from({ length: count }, () => {
      const next = queue.peek();
      queue.serve(next);
      return next;
    });
  for (const [count, flow] of flows) add(count, flow);
  return { queue, add, serve };
}

const countBy = (served, key) =>
  served.reduce((counts, each) => ({ ...counts, [each[key]]: (counts[each[key]] ?? 0) + 1 }), {});

test('tenants take one turn each, and each keeps its own order', () => {
  const { serve } = queueOf([3, { tenant: 'a' }], [2, { tenant: 'b' }], [1, {}]);
  expect(serve(6).map(({ since }) => since)).toEqual([0, 3, 5, 1, 4, 2]);
});

test('every priority gets its share of the turns, so low work does not starve', () => {
  const { serve } = queueOf(...['low', 'normal', 'high'].map((priority) => [1000, { priority }]));
  expect(countBy(serve(370), 'priority')).toEqual({ high: 320, normal: 40, low: 10 });
});

test('a priority saves up no turns while it has no work', () => {
  const { add, serve } = queueOf([1000, { priority: 'high' }]);
  serve(500);
  add(100, { priority: 'low' });
  expect(countBy(serve(33), 'priority')).toEqual({ high: 32, low: 1 });
});

test('an urgent waiter goes first, and costs no priority its turn', () => {
  const { add, serve } = queueOf([5, { priority: 'high' }]);
  add(2, { urgent: true, priority: 'low' });
  expect(serve(3).map(({ since }) => since)).toEqual([5, 6, 0]);
});

test('waiters that give up do not use up their turns', () => {
  const { queue, serve } = queueOf([100, { priority: 'high' }], [5, {}]);
  for (let n = 0; n < 99; n++) queue.delete(queue.peek());
  expect([serve(1)[0].since, queue.size]).toEqual([99, 5]);
});

test('extracting leaves the rest in order', () => {
  const { queue, serve } = queueOf([4, { tenant: 'a' }], [1, { tenant: 'b' }]);
  const extracted = queue.extract((flow) => flow.slice(Math.floor(flow.length / 2)));
  expect([extracted, serve(queue.size)].map((all) => all.map(({ since }) => since))).toEqual([
    [2, 3, 4],
    [0, 1],
  ]);
});
