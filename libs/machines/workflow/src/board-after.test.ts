import { expect, test } from 'vitest';
import { boardAfter } from './board-after.ts';
import { begin } from './flow.fixture.ts';
import { call, row } from './graphs.fixture.ts';

test('a history that lacks its beginning gives the whole board, from the state before it', () => {
  const each = { kind: 'foreach', items: [1], body: row(call('b')), writes: 'all' };
  const flow = begin(row(call('a', { writes: 'early' }), call('c'), each), { board: { given: 0 } }).answer(1);
  const [gone, state] = [flow.events.length, flow.run.state];
  flow.answer(2).answer(3);
  expect(boardAfter(flow.events.slice(gone), state)).toEqual({ given: 0, early: 1, all: [null] });
});
