import type { ChildEffect, ModelEffect, ToolEffect, WatchEffect } from './effect.ts';
import type { Settlement } from './event.ts';
import type { SettleInput, Timed } from './input.ts';
import type { Json } from './json.ts';
import type { Outcome } from './outcome.ts';
import { IGNORED, type Reaction } from './reaction.ts';
import { defer } from './retry.ts';
import { findPending, type Run } from './run.ts';

/** Takes a worker's, a child's or a resource's report. No report can settle a task or a timer. */
export function settle(run: Run, { effectId, attempt, outcome, at }: Timed<SettleInput>): Reaction {
  const effect = findPending(run, effectId);
  if (!effect || effect.kind === 'task' || effect.kind === 'timer') return IGNORED;

  // A success is worth having from any attempt, however late. A fault only counts once.
  if (!outcome.ok) {
    if (attempt !== effect.attempt || effect.retryAt !== undefined) return IGNORED;
    const deferred = defer(run, effect, outcome, at);
    if (deferred) return { events: [deferred] };
  }
  return { events: [settlement(effect, outcome)], next: { type: 'resume', effect, outcome } };
}

function settlement(
  effect: ModelEffect | ToolEffect | ChildEffect | WatchEffect,
  outcome: Outcome<unknown>,
): Settlement {
  const { id, kind } = effect;
  const { usage } = outcome;
  if (!outcome.ok) {
    return {
      type: `${kind === 'watch' ? 'resource' : kind}.failed`,
      data: { id, error: outcome.error, usage },
    };
  }
  const value = outcome.value as Json;
  switch (kind) {
    case 'model':
      return { type: 'model.completed', data: { id, usage } };
    case 'tool':
      return { type: 'tool.completed', data: { id, tool: effect.tool, result: value } };
    case 'child':
      return { type: 'child.completed', data: { id, output: value, usage } };
    case 'watch':
      return { type: 'resource.updated', data: { id, value } };
  }
}
