import { grantOf, iso, modelsOf, roundCost, totalTokens, type DecisionContext } from '@pawl/kernel';
import { openReviewTask } from './approvals.ts';
import { fail, type Decided } from './events.ts';
import { askForOffer } from './case-mode.ts';
import { costBudget, freeCost, freeTokens, spentBy, tokenBudget } from './grants.ts';
import { nextModelId, type Loop } from './state.ts';

/** Begins a turn, after checking the turn cap, a pending review, an interruption, the deadline and the budgets, in that order. */
export function nextTurn(loop: Loop, now: DecisionContext): Decided {
  const { name } = loop.setup.spec;
  const maxIterations = Math.min(loop.setup.spec.maxIterations, grantOf(now.run.start)?.maxTurns ?? Infinity);
  const { interruption } = now.run;
  const isAtCap = loop.unread.length === 0 && loop.turn - loop.turnsBeforePrompt >= maxIterations;
  if (isAtCap && !interruption) {
    return fail(
      'AGENT_MAX_ITERATIONS',
      `${name} gave no final answer within maxIterations (${maxIterations}).`,
    );
  }

  const task = openReviewTask(loop, now);
  if (task) return [task];

  if (interruption) return [{ type: 'run.cancelled', data: { by: interruption.by } }];

  if (isOverdue(loop, now)) return timedOut(loop);

  const budget = tokenBudget(loop, now);
  const spent = totalTokens(spentBy(loop, now));
  if (budget !== undefined && spent >= budget) {
    return fail('AGENT_TOKEN_BUDGET', `${name} has used ${spent} tokens of its budget of ${budget}.`);
  }
  const cap = costBudget(loop, now);
  const { cost = 0 } = spentBy(loop, now);
  if (cap !== undefined && cost >= roundCost(cap)) {
    return fail('AGENT_COST_BUDGET', `${name} has cost ${cost} of its budget of ${cap}.`);
  }
  // What is left is with spawned children, so the turn waits until one gives some back.
  if ((freeTokens(loop, now) ?? 1) <= 0 || freeCost(loop, now) === 0) return [];

  return [
    askForOffer(loop, now) ?? {
      type: 'model.requested',
      data: { id: nextModelId(loop), ...modelsOf(loop.setup.spec) },
    },
  ];
}

/** The deadline holds even when its timer is late. */
export function isOverdue(loop: Loop, now: DecisionContext): boolean {
  return now.at >= (loop.deadlineAt ?? Infinity);
}

export function timedOut({ setup, deadlineAt = 0 }: Loop): Decided {
  return fail('AGENT_TIMEOUT', `${setup.spec.name} did not finish by its deadline, ${iso(deadlineAt)}.`);
}
