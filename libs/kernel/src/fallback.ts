import type { ModelEffect, ModelFault, Pending } from './effect.ts';
import type { CallRerouted } from './event.ts';
import type { Failure } from './failure.ts';
import { LIMITS } from './limits.ts';
import type { Fault } from './outcome.ts';
import { cut } from './text.ts';
import { totalTokens } from './usage.ts';

/** The reasons of an `LLM_ERROR` that say that a model can serve nobody for now. */
export const OUTAGE_REASONS = ['unavailable', 'rate_limited', 'quota'] as const;
export type OutageReason = (typeof OUTAGE_REASONS)[number];

/** What shows that a fallback is set up wrongly, or is too small. That must not end a run whose own model will be back. */
const UNUSABLE = [
  'credentials',
  'bad_request',
  'context_too_long',
  'SECRET_ERROR',
  'INVALID_CONFIG',
  'MODEL_UNPRICED',
];
const MOST_HOPEFUL_FIRST = ['transient', 'slow', 'bounded'] as const;
/** Room for what `cut` appends, and for the words between two messages. */
const JOINT_CHARS = 80;

export function outageReasonOf({ code, reason }: Failure): OutageReason | undefined {
  return code === 'LLM_ERROR' ? OUTAGE_REASONS.find((each) => each === reason) : undefined;
}

/** Which of its models has a call: 0 for the spec's own, and 1 for the first fallback. */
export function modelIndexOf({ passedOver = [] }: Pending): number {
  return passedOver.length;
}

export function nextModelOf(call: Pending): NonNullable<ModelEffect['models']>[number] | undefined {
  return call.kind === 'model' ? call.models?.[modelIndexOf(call) + 1] : undefined;
}

/** Hands a call to its next model at once, if it has one and the fault is of that kind. */
export function reroute(call: Pending, fault: Fault): CallRerouted | undefined {
  const next = nextModelOf(call);
  if (!next || !passesOver(call, fault)) return undefined;
  const { error, retry, retryAfterMs, usage } = fault;
  return { type: 'call.rerouted', data: { id: call.id, ...next, error, retry, retryAfterMs, usage } };
}

/**
 * The fault to act on once a call has been to all of its models. It waits if waiting can mend any of them, unless the
 * round has paid for a response that was of no use.
 */
export function faultOfRound(call: Pending, last: Fault): Fault {
  if (!call.passedOver || !passesOver(call, last)) return last;
  const faults: readonly ModelFault[] = [...call.passedOver, last];
  const best = MOST_HOPEFUL_FIRST.find((kind) => faults.some(({ retry }) => retry === kind));
  const waits = faults.flatMap(({ retry, retryAfterMs = 0 }) => (retry ? retryAfterMs : []));
  const { error } = faults.find(({ retry }) => retry === best) ?? last;
  const share = Math.floor(LIMITS.errorChars / faults.length) - JOINT_CHARS;
  const message = faults.map((fault) => cut(fault.error.message, share)).join(' Next model: ');
  return {
    ok: false,
    error: { ...error, message },
    retry: best && faults.some(isPaidInVain) ? 'bounded' : best,
    retryAfterMs: best && Math.min(...waits),
    usage: last.usage,
  };
}

/** What `call.rerouted` changes in its call. */
export function afterReroute(call: Pending, { data }: CallRerouted): Partial<Pending<ModelEffect>> {
  const { id: _, provider, model, ...fault } = data;
  return {
    provider,
    model,
    attempt: call.attempt + 1,
    reroutes: (call.reroutes ?? 0) + 1,
    passedOver: [...(call.passedOver ?? []), fault],
    paused: undefined,
  };
}

/** A retry begins at the first model again. */
export function backAtFirstModel(call: Pending): Partial<Pending<ModelEffect>> {
  return call.kind === 'model' && call.passedOver ? { ...call.models?.[0], passedOver: undefined } : {};
}

function passesOver(call: Pending, { error }: Fault): boolean {
  const isUnusable = UNUSABLE.includes(error.reason ?? error.code);
  return outageReasonOf(error) !== undefined || (isUnusable && modelIndexOf(call) > 0);
}

/** A fault that is retried without end is bounded by the model worker, if it costs tokens. */
function isPaidInVain({ retry, usage }: ModelFault): boolean {
  return retry !== 'transient' && retry !== 'slow' && usage !== undefined && totalTokens(usage) > 0;
}
