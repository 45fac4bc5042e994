import type { Pending, ToolEffect, UnknownOutcome } from './effect.ts';
import type { ClaimCallInput, TaskInput } from './input.ts';
import { IGNORED, type Reaction } from './reaction.ts';
import { findPending, idempotencyKey, type Run } from './run.ts';
import { endEffect } from './settlement.ts';

// A call that must not repeat is made only by the worker that claimed it. If that leads to no result,
// its outcome is unknown, and a person says what happens next.

/** Gives a call to the first worker that claims it. A second claim means that the first worker's lease ran out. */
export function claimCall(
  run: Run,
  { effectId, attempt, by }: ClaimCallInput,
  approvers: readonly string[],
): Reaction {
  const call = findPending(run, effectId);
  if (call?.kind !== 'tool' || call.heldBy || call.attempt !== attempt || call.retryAt !== undefined)
    return IGNORED;
  if (call.claimedBy === by || call.doubt !== undefined || call.paused) return IGNORED;

  if (call.inherited)
    return askAboutUnknownOutcome(
      run,
      call,
      `Run ${call.inherited.from} may have made this call.`,
      approvers,
    );
  if (call.claimedBy !== undefined)
    return askAboutUnknownOutcome(run, call, 'Its worker stopped without a result.', approvers);
  return { events: [{ type: 'call.claimed', data: { id: call.id, by } }] };
}

/** A second execution needs a second approval, so the people of the call's gate are asked before the run's own. */
export function askAboutUnknownOutcome(
  run: Run,
  call: Pending<ToolEffect>,
  reason: string,
  approvers: readonly string[],
): Reaction {
  if (call.doubt !== undefined) return IGNORED;
  const taskId = `${call.id}u${call.attempt}`;
  const question: UnknownOutcome = {
    kind: 'unknown-outcome',
    call: { tool: call.tool, args: call.args },
    schema: {},
    payload: { effectId: call.id, idempotencyKey: idempotencyKey(run, call), reason },
  };
  return {
    events: [
      { type: 'call.doubted', data: { id: call.id, taskId } },
      { type: 'task.opened', data: { id: taskId, ...(call.gatedBy ?? { groups: approvers }), question } },
    ],
  };
}

export function resolveUnknownOutcome(
  run: Run,
  { payload }: UnknownOutcome,
  answer: TaskInput & { type: 'decide' },
): Reaction {
  const call = findPending(run, payload.effectId);
  if (call?.kind !== 'tool') return IGNORED;
  const { by, comment, value = null } = answer;
  switch (answer.verdict) {
    case 'approved':
      return { events: [{ type: 'call.retried', data: { id: call.id, attempt: call.attempt + 1, by } }] };
    case 'replied':
      return endEffect(call, { ok: true, value });
    case 'revised':
    case 'rejected': {
      const message = `It is not known whether ${call.tool} ran, and ${by} failed the call${comment ? `: ${comment}` : '.'}`;
      return endEffect(call, { ok: false, error: { code: 'TOOL_OUTCOME_UNKNOWN', message } });
    }
  }
}
