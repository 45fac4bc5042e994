import { expect, test } from 'vitest';
import { addressed } from './submit.ts';

test.each([
  [NaN, 'sum must be a finite number'],
  [10n, 'sum is a BigInt'],
])('a start that holds %s is refused by name before it is sent', (sum, message) => {
  expect(() => addressed('agent.run', { agentRef: 'a', prompt: 'Go.', sum }, undefined)).toThrow(
    expect.objectContaining({ code: 'INVALID_INPUT', message: expect.stringContaining(message) }),
  );
});
