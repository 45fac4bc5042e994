import { nestsDeeperThan } from '@pawl/kernel';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { opensMoreThan } from './nesting.ts';

test('text nests as deep as its value does, whatever its strings hold', () => {
  const value = fc.jsonValue({ stringUnit: fc.constantFrom(...'"\\[]{}é') });
  fc.assert(
    fc.property(value, fc.nat(3), (json, limit) => {
      expect(opensMoreThan(Buffer.from(JSON.stringify(json)), limit)).toBe(nestsDeeperThan(json, limit));
    }),
    { numRuns: 1000 },
  );
});
