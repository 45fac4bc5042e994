import { expect, test } from 'vitest';
import { readTextCall } from './calls.ts';

test('a call with a number that would be stored as null is malformed', () => {
  expect(readTextCall('pay', '{"amount": 1e999}')).toEqual({
    call: { name: 'pay', malformed: expect.stringContaining('$.amount is 1e999') },
    replay: '{}',
  });
});
