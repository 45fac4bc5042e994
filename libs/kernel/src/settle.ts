import { mustNotRepeat } from './call-record.ts';
import { doubt } from './doubt.ts';
import type { SettleInput, Timed } from './input.ts';
import { IGNORED, preceded, type Reaction } from './reaction.ts';
import { defer } from './retry.ts';
import { findPending, type Run } from './run.ts';
import { conclude } from './settlement.ts';
import { baseline } from './signal.ts';

/** Takes a worker's, a child's or a resource's report. No report can settle a task, a timer or a held call. */
export function settle(run: Run, input: Timed<SettleInput>, approvers: readonly string[]): Reaction {
  const { effectId, attempt, outcome, at } = input;
  const effect = findPending(run, effectId);
  if (!effect || effect.heldBy || effect.kind === 'task' || effect.kind === 'timer') return IGNORED;
  if (effect.kind === 'watch' && effect.standing && outcome.ok) return baseline(run, effect, outcome.value);

  // A success is worth having from any attempt, however late. A fault only counts once.
  if (!outcome.ok) {
    if (attempt !== effect.attempt || effect.retryAt !== undefined) return IGNORED;
    if (outcome.retry && effect.doubt !== undefined) return IGNORED;
    if (outcome.retry && !outcome.safeToRepeat && effect.kind === 'tool' && mustNotRepeat(effect)) {
      return doubt(run, effect, outcome.error.message, approvers);
    }
    const deferred = defer(run, effect, outcome, at);
    if (deferred) return { events: [deferred] };
  }
  const ending = conclude(effect, outcome);
  return effect.doubt === undefined
    ? ending
    : preceded([{ type: 'effect.cancelled', data: { id: effect.doubt } }], ending);
}
