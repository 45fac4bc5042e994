import { describe, expect, test } from 'vitest';
import { begin } from '../flow.fixture.ts';
import { assign, call, each, from, row } from '../graphs.fixture.ts';

const ON_ITEM = row(call(from('item'), { writes: 'out' }));
const numbers = (length) => Array.from({ length }, (_, index) => index);

describe('a foreach', () => {
  test('keeps to its lanes, and collects results by position whatever their order', () => {
    const flow = begin(row(each(['a', 'b', 'c'], ON_ITEM, { parallel: 2 })));
    expect(flow.tags()).toEqual(['a', 'b']);
    expect(flow.answer('B', flow.pending('tool')[1]).tags()).toEqual(['a', 'c']);
    expect(flow.answer('A').answer('C').result).toEqual(['A', 'B', 'C']);
  });

  test("gives each item its parent's board and its index, and lets no write flow back", () => {
    const body = row(assign('outer', [from('outer'), from('index')]));
    expect(
      begin(row(each(['a', 'b'], body), assign('out', [from('all'), from('outer')])), {
        board: { outer: 'x' },
      }).result,
    ).toEqual([
      [
        ['x', 0],
        ['x', 1],
      ],
      'x',
    ]);
  });

  test('stops at the first failure, withdraws the calls beside it, and writes what there is', () => {
    const flow = begin(row(each(['a', 'b', 'c', 'd'], ON_ITEM, { parallel: 2 })))
      .answer('A')
      .fail('NO_STOCK');
    expect(flow.output).toMatchObject({
      halt_status: 'crashed',
      result: ['A', { index: 1, result: { code: 'NO_STOCK' } }, { index: 2, code: 'RUN_CANCELLED' }],
    });
    expect(flow.events.filter(({ type }) => type === 'tool.requested')).toHaveLength(3);
  });

  test('goes on past failures when told to, and is ok', () => {
    const flow = begin(row(each(['a', 'b'], ON_ITEM, { on_error: 'continue' })))
      .fail('NO_STOCK')
      .answer('B');
    expect(flow.output).toMatchObject({
      workflow_status: 'completed',
      result: [{ index: 0, error: expect.any(String) }, 'B'],
    });
  });

  test.each([
    [[], []],
    ['text', expect.objectContaining({ code: 'INVALID_ITEMS' })],
    [numbers(1025), expect.objectContaining({ code: 'INVALID_ITEMS' })],
  ])('over items that are empty, no array or too many (%#)', (items, result) => {
    expect(begin(row(each(from('items'), ON_ITEM)), { board: { items } }).result).toEqual(result);
  });

  test('of 1,024 items that need no call pauses, and charges a step for each item', () => {
    const flow = begin(row(each(from('items'), row(assign('out', from('item'))))), {
      board: { items: numbers(1024) },
    });
    expect(flow.output).toMatchObject({ result: numbers(1024), steps: 2 + 1024 * 3 });
    expect(flow.events.some(({ type }) => type === 'workflow.paused')).toBe(true);
  });
});

describe('a parallel', () => {
  const ON_BRANCH = row(call(from('branch'), { writes: 'out' }));
  const both = (on_error?) =>
    begin(row({ kind: 'parallel', branches: { a: ON_BRANCH, b: ON_BRANCH }, on_error, writes: 'all' }));

  test('collects its branches by name', () => {
    const flow = both();
    expect([flow.tags(), flow.answer('A').answer('B').result]).toEqual([['a', 'b'], { a: 'A', b: 'B' }]);
  });

  test('fails with one branch or, if told to continue, only with all', () => {
    expect(both().fail('X').output).toMatchObject({ halt_status: 'crashed', result: { a: { branch: 'a' } } });
    expect(both('continue').fail('X').answer('B').output).toMatchObject({
      workflow_status: 'completed',
      result: { b: 'B' },
    });
    expect(both('continue').fail('X').fail('X').output.halt_status).toBe('crashed');
  });

  test('inside a foreach shares its eight lanes, and all of it gets done', () => {
    const branches = Object.fromEntries(numbers(4).map((name) => [`b${name}`, ON_ITEM]));
    const flow = begin(
      row(each(numbers(8), row({ kind: 'parallel', branches, writes: 'out' }), { parallel: 8 })),
    );
    const widths = [];
    for (; !flow.output; flow.answer('done')) widths.push(flow.tags().length);
    expect([widths.length, Math.max(...widths)]).toEqual([32, 8]);
  });

  test('splits the token pool between agents that run side by side', () => {
    const agent = row({ kind: 'agent', instruction: 'Go.' });
    const flow = begin(row({ kind: 'parallel', branches: { a: agent, b: agent } }), { maxTokens: 100 });
    expect(flow.pending('child').map(({ grant }) => grant.maxTokens)).toEqual([50, 50]);
  });
});

test('a branch whose name spells the path of a nested frame is a frame of its own', () => {
  const inner = row({ kind: 'subgraph', graph: row(call('deep')) });
  const twin = `a]/${inner.start}[0`;
  const flow = begin(row({ kind: 'parallel', branches: { a: inner, [twin]: row(call('flat')) } }));
  expect(flow.tags().toSorted()).toEqual(['deep', 'flat']);
  expect(flow.answer(1).answer(2).output.workflow_status).toBe('completed');
});
