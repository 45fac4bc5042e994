import { Meter } from '@pawl/expressions';
import { expect, test } from 'vitest';
import { holds, scheduleOf, valueOf } from './index.ts';

function scope(variables = {}, rest = {}) {
  const warnings = [];
  const warn = (message) => warnings.push(message);
  return { variables, context: { tenant: 'acme' }, at: 0, meter: new Meter(), warn, warnings, ...rest };
}

test.each([
  ['= total > limit', { total: '10000', limit: '900' }, true],
  ['= total <= 1000', { total: '9000' }, false],
  ['= total between 1 and limit', { total: '10.5', limit: '9' }, false],
  ['= total in [1..limit]', { total: '9', limit: '10' }, true],
  ['= total in (< 5, > 100)', { total: '101' }, true],
  ['= total in (1, 2)', { total: 2 }, true],
  ['= name < "b" and not(count(lines[price > 5]) >= 2)', { name: 'a', lines: [{ price: '6' }] }, true],
  ['= date(day) < today() + duration("P2D")', { day: '1970-01-02' }, true],
  ['= every n in list satisfies (if n > 1 then n else 5) >= 2', { list: [1, 2] }, true],
])('%s with %j is %j, and leaves no warning', (term, variables, expected) => {
  const around = scope(variables);
  expect([holds(term, around), around.warnings]).toEqual([expected, []]);
});

test.each([
  ['= total <= 1000', { total: '9,000' }, 'compares text with a number'],
  ['= total between 1 and 1000', { total: 'plenty' }, 'compares text with a number'],
  ['= total in [0..1000]', { total: { euros: 9000 } }, 'compares something else with a number'],
  ['= not(total > 1000)', { total: true }, 'compares something else with a number'],
  ['= total * 2 > 1000', { total: '9000' }, 'wrong types'],
  ['= total > 1000', {}, 'not set'],
  ['${total}', { total: null }, 'null'],
])('%s with %j does not hold, and says why', (term, variables, why) => {
  const around = scope(variables);
  expect([holds(term, around), around.warnings]).toEqual([false, [expect.stringContaining(why)]]);
});

test('a condition that waits for a variable leaves no warning while it is missing', () => {
  const around = scope({}, { awaitsVariables: true });
  expect([holds('= total > 5', around), around.warnings]).toEqual([false, []]);
});

test.each([
  ['= total - excess', { total: 10, excess: 1, 'total - excess': 999 }, 9],
  ['= total-excess', { total: 10, excess: 1, 'total-excess': 999 }, 9],
  ['= signed and covered', { signed: false, covered: true, 'signed and covered': true }, false],
  ['= signed = true', { signed: false, true: false }, false],
  ['= context.tenant', { 'context.tenant': 'other' }, 'acme'],
  ['= read-policy', { 'read-policy': 4 }, 4],
])("a variable's name cannot change what %s means", (term, variables, expected) =>
  expect(valueOf(term, scope(variables))).toEqual(expected),
);

test.each(['= date("2030-02-30")', '= duration("soon")', '= "9" * 2'])(
  '%s is an error, and not null',
  (term) => expect(() => valueOf(term, scope())).toThrow(/has no value/),
);

test.each([
  ['2030-07-01T09:00:00[Europe/Berlin]', '2030-07-01T07:00:00Z'],
  ['2030-07-01 09:00:00+02:00', '2030-07-01T07:00:00Z'],
])('a timer for %s keeps its zone', (text, expected) =>
  expect(scheduleOf(text, 0).firstAt).toBe(Date.parse(expected)),
);

test('a cycle of no turns is refused', () => expect(() => scheduleOf('R0/PT1M', 0)).toThrow('at least once'));
