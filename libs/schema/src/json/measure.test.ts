import { LIMITS, nestsDeeperThan } from '@pawl/kernel';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseExactJson } from './exact.ts';
import { holdsTooManyValues, measureJson, parseTopLevel } from './measure.ts';

const anyValue = fc.jsonValue({ stringUnit: fc.constantFrom(...'"\\[]{},: é') });
const isContainer = (value) => typeof value === 'object' && value !== null;
const countOf = (value) =>
  isContainer(value) ? Object.values(value).reduce((sum, each) => sum + countOf(each), 1) : 1;

test('text has as many values as it parses to, and nests as deep, whatever its strings and spaces hold', () => {
  fc.assert(
    fc.property(anyValue, fc.nat(3), fc.nat(2), (json, limit, indent) => {
      const { values, depth } = measureJson(JSON.stringify(json, null, indent));
      expect(values).toBe(countOf(json));
      expect(depth > limit).toBe(nestsDeeperThan(json, limit));
    }),
    { numRuns: 1000 },
  );
});

test('the top level keeps its scalars, and nothing that is below it', () => {
  fc.assert(
    fc.property(fc.array(anyValue), (items) => {
      const kept = items.map((item) => (isContainer(item) ? null : item));
      expect(JSON.stringify(parseTopLevel(JSON.stringify(items)))).toBe(JSON.stringify(kept));
    }),
  );
});

test('the shortest text that is past the limit is refused, and one value less is read', () => {
  const zeros = (values) => `[${'0,'.repeat(values - 2)}0]`;
  expect(holdsTooManyValues(zeros(LIMITS.valueCount))).toBe(false);
  expect(() => parseExactJson(zeros(LIMITS.valueCount + 1))).toThrow('holds more than 1000000 values');
  expect(() => parseTopLevel(zeros(2 * LIMITS.valueCount))).toThrow('holds more than 1000000 values');
});
