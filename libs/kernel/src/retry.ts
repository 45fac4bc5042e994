import { triesOf, type Pending } from './effect.ts';
import type { CallDeferred } from './event.ts';
import { effectKey } from './ids.ts';
import type { RetryInput } from './input.ts';
import type { Fault } from './outcome.ts';
import type { Reaction } from './reaction.ts';
import type { Run } from './run.ts';

const QUICK_RETRIES = 3;
const FIRST_QUICK_MS = 250;
const FIRST_SLOW_MS = 5_000;
const SLOWEST_MS = 300_000;
/** A `Retry-After` beyond this is more likely a mistake than a promise. */
const LONGEST_ASKED_MS = 86_400_000;
/** Unusable responses cost tokens, so a call is given up at the third. */
const MOST_DISCARDS = 2;

/** Schedules a call's next attempt, or gives nothing when the fault is final. */
export function scheduleRetry(run: Run, call: Pending, fault: Fault, at: number): CallDeferred | undefined {
  const discarded = fault.retry === 'bounded';
  if (!fault.retry || (discarded && call.discarded >= MOST_DISCARDS)) return undefined;

  const quickRetries = fault.retry === 'slow' ? 0 : QUICK_RETRIES;
  const tries = triesOf(call);
  const incident = tries > quickRetries;
  const backoff = incident
    ? Math.min(FIRST_SLOW_MS * 2 ** (tries - quickRetries - 1), SLOWEST_MS)
    : FIRST_QUICK_MS * 2 ** (tries - 1);
  const share = jitter(`${effectKey(run.start.id, call.id)}.${call.attempt}`);
  const asked = Math.min(fault.retryAfterMs ?? 0, LONGEST_ASKED_MS);
  const retryAt = at + Math.ceil(Math.max(backoff / 2, asked) + (backoff / 2) * share);

  return {
    type: 'call.deferred',
    data: { id: call.id, error: fault.error, retryAt, discarded, incident, usage: fault.usage },
  };
}

/** Makes each call that waits out an incident try again now. */
export function retryNow(run: Run, { by }: RetryInput): Reaction {
  const waiting = run.pending.filter(({ incident, retryAt }) => incident && retryAt !== undefined);
  return {
    events: waiting.map(({ id, attempt }) => ({
      type: 'call.retried',
      data: { id, attempt: attempt + 1, by },
    })),
  };
}

/** A number in [0, 1) that differs between calls and is the same on replay (FNV-1a). */
function jitter(seed: string): number {
  let hash = 0x811c9dc5;
  for (let index = 0; index < seed.length; index++)
    hash = Math.imul(hash ^ seed.charCodeAt(index), 0x01000193);
  return (hash >>> 0) / 2 ** 32;
}
