import { expect, test } from 'vitest';
import { faultOfRound, reroute } from './fallback.ts';

const OUTAGE = { error: { code: 'LLM_ERROR', reason: 'unavailable', message: 'Down.' }, retry: 'transient' };
const models = ['own', 'second', 'third'].map((model) => ({ provider: 'anthropic', model }));
const callAfter = (...passedOver) => ({ kind: 'model', id: 'm1', models, passedOver });

test.each(['SECRET_ERROR', 'INVALID_CONFIG', 'MODEL_UNPRICED'])(
  "%s fails a call at the spec's own model, and at a fallback only passes over that",
  (code) => {
    const fault = { ok: false, error: { code, message: 'Not set up.' } };
    expect(reroute(callAfter(), fault)).toBeUndefined();
    expect(reroute(callAfter(OUTAGE), fault)?.data.model).toBe('third');
    expect(faultOfRound(callAfter(OUTAGE, fault), fault).retry).toBe('transient');
  },
);
