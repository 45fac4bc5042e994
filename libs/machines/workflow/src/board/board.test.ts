import { describe, expect, test } from 'vitest';
import { begin } from '../flow.fixture.ts';
import { assign, call, compute, from, halt, row } from '../graphs.fixture.ts';

const MIB = 1024 * 1024;

describe('a reference', () => {
  const board = {
    doc: { 'a/b': 1, list: ['x', 'y'], none: null, trap: from('key') },
    key: 'a/b',
    at: 1,
    odd: {},
  };
  const valueOf = (template) => begin(row(assign('out', template)), { board }).result;

  test.each([
    [{ all: [from('at')] }, { all: [1] }],
    [from('doc', '/list/{at}'), 'y'],
    [from('doc', '/{key}'), 1],
    [from('doc', '/a~1b'), 1],
    [{ ...from('doc', '/none'), default: 5 }, null],
    [{ ...from('doc', '/list/2'), default: 5 }, 5],
    [{ ...from('doc', '/constructor'), default: null }, null],
    [from('doc', '/trap'), { $from: 'key' }],
  ])('%j gives %j', (template, value) => expect(valueOf(template)).toEqual(value));

  test.each([
    from('nothing'),
    from('doc', '/list/length'),
    from('doc', '/{odd}'),
    { ...from('doc', '/{nothing}'), default: 1 },
  ])('%j takes the error edge before any call', (template) => {
    const flow = begin(row(call(template, { writes: 'out' })), { board });
    expect([flow.result.code, flow.events.some(({ type }) => type === 'tool.requested')]).toEqual([
      'REFERENCE_ERROR',
      false,
    ]);
  });
});

describe('a write', () => {
  const written = (writes_mode, held, value) =>
    begin(row(assign('out', value, { writes_mode })), { board: { out: held } }).result;
  const MISMATCH = { code: 'WRITE_MISMATCH', error: expect.stringContaining('writes_mode') };

  test.each([
    ['overwrite', [1], 2, 2],
    ['append', undefined, 1, [1]],
    ['append', [1], [1], [1, [1]]],
    ['append', {}, 1, MISMATCH],
    ['merge', undefined, 1, 1],
    ['merge', { a: { x: 1 }, b: 1 }, { a: { y: 2 } }, { a: { y: 2 }, b: 1 }],
    ['merge', {}, [], MISMATCH],
    ['union', [{ a: 1, b: 2 }], { b: 2, a: 1 }, [{ a: 1, b: 2 }]],
    ['union', [1], 2, [1, 2]],
    ['union', 'x', 2, MISMATCH],
  ])('that is to %s %j with %j gives %j', (mode, held, value, result) =>
    expect(written(mode, held, value)).toEqual(result),
  );

  test('is measured after its reducer, against 1 MiB', () => {
    const append = (size) =>
      begin(row(call('a', { writes: 'out', writes_mode: 'append' })), { board: { out: [''] } }).answer(
        'x'.repeat(size),
      ).result;
    expect(append(MIB - '["",""]'.length)).toHaveLength(2);
    expect(append(MIB - '["",""]'.length + 1)).toEqual(['']);
  });

  test('of an error leaves a list as it is', () => {
    const flow = begin(row(call('a', { writes: 'out', writes_mode: 'append' })), { board: { out: [1] } });
    expect(flow.fail('NO_STOCK').result).toEqual([1]);
  });
});

describe('a predicate', () => {
  const board = { n: 5, s: 'pawl', list: [1, { a: 2 }], doc: { limit: 7, none: null } };
  const holds = (when) => {
    const nodes = {
      if: { kind: 'branch', cases: [{ when, goto: 'yes' }], default: 'no' },
      yes: halt(),
      no: halt(undefined, 'refused'),
    };
    return begin({ start: 'if', nodes }, { board }).output.workflow_status === 'completed';
  };
  const is = (key, op, value) => ({ op, key, value });
  const cel = (expr) => ({ op: 'cel', expr });

  test.each([
    [is('list', 'eq', [1, { a: 2 }]), is('n', 'eq', '5')],
    [is('n', 'ne', 6), is('nothing', 'ne', 6)],
    [is('n', 'ne', from('s')), is('n', 'ne', from('nothing'))],
    [is('n', 'lt', from('doc', '/limit')), is('n', 'lt', 5)],
    [is('n', 'lte', 5), is('s', 'lte', 5)],
    [is('n', 'gt', 4.5), is('n', 'gt', 5)],
    [is('n', 'gte', 5), is('n', 'gte', from('s'))],
    [
      { op: 'in', key: 'n', values: [1, from('n')] },
      { op: 'in', key: 'n', values: [1] },
    ],
    [
      { op: 'exists', key: 'doc', pointer: '/limit' },
      { op: 'exists', key: 'doc', pointer: '/none' },
    ],
    [is('s', 'contains', 'aw'), is('s', 'contains', 1)],
    [is('list', 'contains', { a: 2 }), is('list', 'contains', 2)],
    [is('s', 'starts_with', 'pa'), is('s', 'starts_with', 'wl')],
    [is('s', 'ends_with', 'wl'), is('n', 'ends_with', '5')],
    [
      { op: 'len', key: 'doc', min: 2, max: 2 },
      { op: 'len', key: 'n', min: 0 },
    ],
    [
      { op: 'all', preds: [] },
      { op: 'all', preds: [is('n', 'eq', 5), is('n', 'eq', 6)] },
    ],
    [
      { op: 'any', preds: [is('n', 'eq', 6), cel('n == 5')] },
      { op: 'any', preds: [is('n', 'eq', 6)] },
    ],
    [
      { op: 'not', pred: is('nothing', 'eq', 1) },
      { op: 'not', pred: is('n', 'eq', 5) },
    ],
    [cel('n + 3 > doc.limit'), cel('n')],
    [cel('list.size() * 9 / 10 == 1'), cel('nothing > 1')],
  ])('%j holds, and %j does not', (yes, no) => expect([holds(yes), holds(no)]).toEqual([true, false]));
});

test('an expression computes a value, and one that costs too much takes the error edge', () => {
  const board = { items: Array.from({ length: 1000 }, (_, id) => ({ id, ok: id < 2 })) };
  const computed = (expr) => begin(row(compute('out', expr)), { board }).result;
  expect(computed('items.filter(i, i.ok).map(i, i.id)')).toEqual([0, 1]);
  expect(computed('items.all(a, items.all(b, items.all(c, c.id >= 0)))')).toMatchObject({
    code: 'EXPRESSION_ERROR',
  });
});
