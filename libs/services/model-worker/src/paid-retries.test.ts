import { expect, test } from 'vitest';
import { boundPaidRetries } from './paid-retries.ts';

const FAULT = { ok: false, error: { code: 'LLM_ERROR', message: 'Cut.' }, retry: 'transient' };
const usage = { inputTokens: 1, outputTokens: 1 };

test('only a fault that cost tokens stops being retried without end', () => {
  expect(boundPaidRetries({ ...FAULT, usage }, 7).retry).toBe('transient');
  expect(boundPaidRetries({ ...FAULT, usage }, 8).retry).toBe('bounded');
  expect(boundPaidRetries(FAULT, 100).retry).toBe('transient');
});
