import { expect, test } from 'vitest';
import { evaluate } from './expression.ts';

const VARIABLES = { id: 1190345512876543200, blank: '', text: 'a😀b😀' };
const NINE = "timestamp('2030-01-31T09:00:00Z')";

test.each([
  ["duration('1s') - duration('2.5s')", '-1.5s'],
  ["duration('-0.5s')", '-0.5s'],
  ["duration('-1.5s') + duration('1s')", '-0.5s'],
  ["duration('1s') - duration('2.5s') == duration('-1.5s')", true],
  ["duration('1h30m5ms')", '5400.005s'],
  ["duration('-1500us').getMilliseconds()", -1],
  ["duration('87600h') + duration('1ns') > duration('87600h')", true],
  [`${NINE} - timestamp('2030-01-31T09:00:00.250Z')`, '-0.25s'],
  [`timestamp('9000-01-01T00:00:00.001Z') - timestamp('1000-01-01T00:00:00Z')`, '252455616000.001s'],
  [`${NINE} + duration('1h')`, '2030-01-31T10:00:00.000Z'],
  [`${NINE} - duration('1us')`, '2030-01-31T08:59:59.999999Z'],
  ["timestamp('2030-01-31T10:00:00.123456+01:00')", '2030-01-31T09:00:00.123456Z'],
  [`timestamp('2030-01-31T09:00:00.000001Z') > ${NINE}`, true],
  [`[${NINE}.getHours(), ${NINE}.getHours('+02:00'), ${NINE}.getHours('Asia/Tokyo')]`, [9, 11, 18]],
  [`[${NINE}.getMonth(), ${NINE}.getDate(), ${NINE}.getDayOfWeek(), ${NINE}.getDayOfYear()]`, [0, 31, 4, 30]],
  ["timestamp('0050-06-01T00:00:00Z').getFullYear('UTC')", 50],
  ['timestamp(60)', '1970-01-01T00:01:00.000Z'],
  ['[id, id + 1, string(int(id))]', [1190345512876543200, '1190345512876543201', '1190345512876543200']],
  ['id == 1190345512876543200', true],
  ['-9223372036854775808', '-9223372036854775808'],
  ["[int('-007'), uint('7'), double('1.5e3'), int(-2.9)]", [-7, 7, 1500, -2]],
  ['text.substring(0, size(text))', 'a😀b😀'],
  [
    "[text.substring(1, 2), text.substring(3), text.indexOf('b'), text.lastIndexOf('😀')]",
    ['😀', '😀', 2, 3],
  ],
  ["text.indexOf('😀', 2)", 3],
  ["text.split('') + text.split('', 3)", ['a', '😀', 'b', '😀', 'a', '😀', 'b😀']],
  [`bytes('{"a": 1}').json().a + 1`, 2],
])('%s is %j', (source, value) => {
  expect(evaluate(source, VARIABLES)).toEqual(value);
});

test.each([
  ["timestamp('2030-02-30T09:00:00Z')", 'is not a real time'],
  ["timestamp('2030-01-31T24:00:00Z')", 'is not a real time'],
  ["timestamp('2030-01-31T09:00:00.000')", 'with an offset'],
  ["timestamp('9999-12-31T23:59:59Z') + duration('1s')", 'outside the years 1 to 9999'],
  ["duration('100000000h')", 'longer than 10,000 years'],
  ["duration('h')", 'a unit with no number'],
  ["duration('1hs')", 'a unit with no number'],
  ['int(1e99)', 'overflow'],
  ['9223372036854775808', 'overflow'],
  ['-(-9223372036854775808)', 'overflow'],
  ['-9223372036854775808 / -1', 'overflow'],
  ['int(blank)', 'cannot convert "" to a whole number'],
  ["uint('0b11')", 'cannot convert "0b11"'],
  ["double('0x10')", 'cannot convert "0x10"'],
  ["double('1e999') > 1.0", 'cannot convert "1e999"'],
  ['1.0 / 0.0', 'its value is Infinity'],
  ["{'a': 1, 'a': 2}", 'the same key twice'],
  ["{1: 'a', '1': 'b'}", 'would be one key in JSON'],
  [String.raw`string(b'\xff')`, 'not valid'],
  [`bytes('{"id": 9007199254740993}').json()`, '$.id is 9007199254740993'],
  ['text.substring(5)', 'from 0 to 4'],
])('%s is an error', (source, reason) => {
  expect(() => evaluate(source, VARIABLES)).toThrow(reason);
});
