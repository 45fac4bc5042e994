import { mustNotRepeat } from './call-record.ts';
import { faultOfRound, reroute } from './fallback.ts';
import { askAboutUnknownOutcome } from './unknown-outcome.ts';
import type { SettleInput, Timed } from './input.ts';
import { IGNORED, prependEvents, type Reaction } from './reaction.ts';
import { scheduleRetry } from './retry.ts';
import { findPending, type Run } from './run.ts';
import { endEffect } from './settlement.ts';
import { recordBaseline } from './signal.ts';

/**
 * Takes the result that a worker, a child or a resource reports. No report can settle a task, a timer or a held
 * call.
 */
export function settle(run: Run, input: Timed<SettleInput>, approvers: readonly string[]): Reaction {
  const { effectId, attempt, at } = input;
  let { outcome } = input;
  const effect = findPending(run, effectId);
  if (!effect || effect.heldBy || effect.kind === 'task' || effect.kind === 'timer') return IGNORED;
  if (effect.kind === 'watch' && effect.standing && outcome.ok)
    return recordBaseline(run, effect, outcome.value);

  // A success is taken from any attempt, however late. A failure is taken only from the current attempt, and once.
  if (!outcome.ok) {
    if (attempt !== effect.attempt || effect.retryAt !== undefined) return IGNORED;
    if (outcome.retry && effect.doubt !== undefined) return IGNORED;
    if (outcome.retry && !outcome.safeToRepeat && effect.kind === 'tool' && mustNotRepeat(effect)) {
      return askAboutUnknownOutcome(run, effect, outcome.error.message, approvers);
    }
    const rerouted = reroute(effect, outcome);
    if (rerouted) return { events: [rerouted] };
    outcome = faultOfRound(effect, outcome);
    const deferred = scheduleRetry(run, effect, outcome, at);
    if (deferred) return { events: [deferred] };
  }
  const ending = endEffect(effect, outcome);
  return effect.doubt === undefined
    ? ending
    : prependEvents([{ type: 'effect.cancelled', data: { id: effect.doubt } }], ending);
}
