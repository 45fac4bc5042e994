import { Meter } from '@pawl/expressions';
import { describe, expect, test } from 'vitest';
import {
  checkCondition,
  checkTerm,
  holds,
  outputsOf,
  requestOf,
  restOf,
  scheduleOf,
  valueOf,
} from './index.ts';

const AT = Date.UTC(2030, 0, 31, 12);
const many = Array.from({ length: 1000 }, (_, index) => index);
const here = () => ({
  variables: { n: 2, order: { lines: [{ sku: 'a' }] }, many, 'net total': 5 },
  context: { tenant: 't' },
  at: AT,
  meter: new Meter(),
});
const coded = (code) => expect.objectContaining({ code });

describe('a term', () => {
  test.each([
    ['plain', 'plain'],
    [' ${n + 1}\n', 3],
    ['${n} of ${order.lines}', '2 of [{"sku":"a"}]'],
    ['\\${n}', '${n}'],
    ['= n + net total', 7],
    ['=order.lines[1].sku + context.tenant', 'at'],
    ['=count(many[item > 997])', 2],
    ['=sort([2, 1], function(a, b) a < b)', [1, 2]],
    ['=[today() + duration("P1D"), now()]', ['2030-02-01', '2030-01-31T12:00:00Z']],
    [
      '=[matches("Pawl", "^p", "i"), replace("a-b", "(a)-", "$1+"), split("a,b", ","), matches(n, "2")]',
      [true, 'a+b', ['a', 'b'], null],
    ],
    [`=matches("${'a'.repeat(200)}!", "^(a+)+$")`, false],
    ['=nothing', null],
  ])('%j is %j', (term, value) =>
    expect([checkTerm(term), valueOf(term, here())]).toEqual([undefined, value]),
  );

  test.each([
    '${1 +}',
    '=1 +',
    '=for i in 1..n return i',
    '={f: function(x) f(x)}.f(1)',
    '=for x in many return partial',
  ])('%j is refused', (term) => expect(checkTerm(term)).toEqual(expect.any(String)));

  test.each(['${nothing}', '=nothing(1)', '=for a in many, b in many, c in many return 1'])(
    '%j fails',
    (term) => expect(() => valueOf(term, here())).toThrow(coded('EXPRESSION_ERROR')),
  );

  test('is a condition only if it can be true or false', () => {
    expect(['true', '${n > 1}', '=n > 2', '=nothing > 2'].map((term) => holds(term, here()))).toEqual([
      true,
      true,
      false,
      false,
    ]);
    expect(() => holds('${n}', here())).toThrow(coded('EXPRESSION_ERROR'));
    expect(checkCondition('n > 1')).toContain('plain text');
  });
});

describe('a task definition', () => {
  const task = (type, inputs) => ({
    type,
    inputs: Object.entries(inputs).map(([name, value]) => ({ name, value })),
    outputs: [],
  });
  const tools = { 'shop:do': { properties: { count: { type: 'integer' }, code: { type: 'string' } } } };

  test('reads a literal as the type that its tool wants, and lets a caller give only the open inputs', () => {
    const { data } = requestOf(task('shop:do', { count: '7', code: '007', note: undefined }), here(), tools, {
      note: 'hi',
      count: 9,
      other: 1,
    });
    expect(data).toEqual({ tool: 'shop:do', args: { count: 7, code: '007', note: 'hi' } });
  });

  test('starts an agent as a child, at the version that it names', () => {
    const request = requestOf(
      task('agent:run', { agentRef: 'clerk@2', prompt: 'Ship ${n}.', n: '=n' }),
      here(),
      {},
    );
    expect(request).toMatchObject({
      type: 'child.started',
      data: { type: 'agent:run', input: { agentRef: 'clerk@2', prompt: 'Ship 2.', n: 2 } },
    });
    expect(() => requestOf(task('agent:run', { agentRef: 'clerk' }), here(), {})).toThrow(
      coded('TOOL_INVALID_ARGUMENTS'),
    );
    expect(() => requestOf(task('shop:other', {}), here(), tools)).toThrow(coded('TOOL_UNRESOLVED'));
  });

  test('maps paths and expressions of the result to variables', () => {
    const result = { items: [{ id: 4 }] };
    const outputs = [
      { name: 'id', source: 'items[0].id' },
      { name: 'sum', source: '${items[0].id + n}' },
      { name: 'all' },
    ];
    expect(outputsOf({ outputs }, result, here())).toEqual({ id: 4, sum: 6, all: result });
    expect(() => outputsOf({ outputs: [{ name: 'x', source: 'items.length' }] }, result, here())).toThrow(
      coded('EXPRESSION_ERROR'),
    );
  });
});

describe('a schedule', () => {
  test.each([
    [' PT1.5S ', AT + 1500],
    ['P1M', Date.UTC(2030, 1, 28, 12)],
    ['2031-01-01T01:00:00+01:00', Date.UTC(2031, 0, 1)],
    ['2031-01-01', Date.UTC(2031, 0, 1)],
    ['R/2031-01-01T00:00:00Z/P1D', Date.UTC(2031, 0, 1)],
  ])('%j begins at its time', (text, firstAt) => expect(scheduleOf(text, AT).firstAt).toBe(firstAt));

  test.each(['soon', '0 0 * * *', 'R/PT0S', '2031-02-30', 5])('%j is refused', (text) =>
    expect(() => scheduleOf(text, AT)).toThrow(coded('INVALID_TIMER')),
  );

  test('of a cycle keeps its beat, skips the turns that it missed, and ends', () => {
    const cycle = scheduleOf('R2/PT1S', 0);
    expect([
      restOf(cycle, 1010).firstAt,
      restOf(cycle, 9000).firstAt,
      restOf(restOf(cycle, 1000), 2000),
    ]).toEqual([2000, 10_000, undefined]);
  });
});
