import { childFor } from '@pawl/capability';
import {
  covers,
  totalTokens,
  type ChildEffect,
  type EffectEvent,
  type Failure,
  type Moment,
  type ToolEffect,
} from '@pawl/kernel';
import { hold } from './approvals.ts';
import type { Decided } from './events.ts';
import { after } from './evolve.ts';
import { standingGates } from './gates.ts';
import { isOverdue, nextTurn, timedOut, tokenBudget } from './next-turn.ts';
import type { Call, Loop } from './state.ts';

/** Codes that are Pawl's and not a tool's own, so `propagateToolErrors` does not apply to them. */
const FOR_THE_MODEL = ['TOOL_UNRESOLVED', 'TOOL_INVALID_ARGUMENTS', 'AGENT_DEPTH_EXCEEDED'];

/** Moves the turn's calls on as far as they can go, and starts the next turn once all have a result. */
export function proceed(loop: Loop, now: Moment): Decided {
  if (unfinished(loop).length === 0) return nextTurn(loop, now);
  if (isOverdue(loop, now)) return timedOut(loop);

  const tasks = unfinished(loop).flatMap((call) => (call.busy ? [] : (hold(loop, call, now) ?? [])));
  const waiting = unfinished(after(loop, tasks));
  const due = loop.setup.spec.parallelToolCalls ? waiting : waiting.slice(0, 1);
  return [...tasks, ...due.filter((call) => !call.busy).map((call) => dispatch(loop, call, now))];
}

/** Ends the run if a call's error is one that the model does not get to handle. */
export function callFailure(
  loop: Loop,
  effect: ToolEffect | ChildEffect,
  error: Failure,
): Decided | undefined {
  const tool = loop.calls.find((call) => call.id === effect.id)?.tool ?? '';
  const rejected = effect.kind === 'child' && error.code === 'AGENT_REJECTED';
  const propagated = covers(loop.setup.spec.propagateToolErrors, tool) && !FOR_THE_MODEL.includes(error.code);
  return rejected || propagated ? [{ type: 'run.failed', data: { error } }] : undefined;
}

function unfinished(loop: Loop): Call[] {
  return loop.calls.filter((call) => !call.outcome);
}

function dispatch(loop: Loop, { id, tool, args }: Call, now: Moment): EffectEvent {
  const child = childFor(tool, args);
  if (!child) return { type: 'tool.requested', data: { id, tool, args } };
  const grant = { maxTokens: tokenShare(loop, now), gates: standingGates(loop, now) };
  return { type: 'child.started', data: { id, ...child, grant } };
}

/** Tokens not spent or granted are split evenly between the children still to start and the parent. */
function tokenShare(loop: Loop, now: Moment): number | undefined {
  const budget = tokenBudget(loop, now);
  if (budget === undefined) return undefined;
  const granted = now.run.pending
    .filter((effect) => effect.kind === 'child')
    .reduce((sum, { grant }) => sum + (grant.maxTokens ?? 0), 0);
  const toStart = unfinished(loop).filter(
    (call) => !call.dispatched && childFor(call.tool, call.args),
  ).length;
  return Math.max(0, Math.floor((budget - totalTokens(now.run.usage) - granted) / (toStart + 1)));
}
