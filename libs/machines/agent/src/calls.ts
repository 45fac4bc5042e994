import { ASK, childFor, DECLINED, isPlanningTool } from '@pawl/calls';
import {
  covers,
  grantOf,
  type ChildEffect,
  type EffectEvent,
  type Failure,
  type DecisionContext,
  type RequestEffect,
  type ToolEffect,
} from '@pawl/kernel';
import { openGateTask } from './approvals.ts';
import { askStarter } from './ask.ts';
import type { Decided } from './events.ts';
import { applyEvents } from './evolve.ts';
import { panelOf, reviewingGates, standingGates } from './gates.ts';
import { askToCall } from './case-mode.ts';
import { childBudget } from './grants.ts';
import { isOverdue, nextTurn, timedOut } from './next-turn.ts';
import { mustWait } from './planning/graphs.ts';
import { executePlanningCall } from './planning/execute.ts';
import { findCall, unfinished, type Call, type Loop } from './state.ts';

type Budget = ReturnType<typeof childBudget>;

/** Codes that are Pawl's and not a tool's own, so `propagateToolErrors` does not apply to them. */
const FOR_THE_MODEL = ['TOOL_UNRESOLVED', 'TOOL_INVALID_ARGUMENTS', 'AGENT_DEPTH_EXCEEDED'];

/** Moves the turn's calls on as far as they can go, and starts the next turn once all have a result. */
export function advanceCalls(start: Loop, now: DecisionContext): Decided {
  const decided: Decided = [];
  let loop = start;
  while (loop.counts.unfinished > 0) {
    if (isOverdue(loop, now)) return timedOut(loop);
    const events = nextCallEvents(loop, now);
    if (events.length === 0) return decided;
    decided.push(...events);
    loop = applyEvents(loop, events);
  }
  return [...decided, ...nextTurn(loop, now)];
}

/** Ends the run if a call's error is one that the model does not get to handle. */
export function callFailure(
  loop: Loop,
  effect: ToolEffect | ChildEffect | RequestEffect,
  error: Failure,
): Decided | undefined {
  const call = findCall(loop, effect.id);
  const tool = (call ?? loop.spawns.find(({ id }) => id === effect.id))?.tool ?? '';
  if (effect.kind === 'request' && error.reason === DECLINED) return undefined;
  const item = call?.item ?? tool;
  if (effect.kind !== 'tool' && error.code === 'AGENT_REJECTED')
    return loop.setup.spec.onReject === 'continue' ? undefined : [{ type: 'run.failed', data: { error } }];
  const propagated =
    [tool, item].some((name) => covers(loop.setup.spec.propagateToolErrors, name)) &&
    !FOR_THE_MODEL.includes(error.code);
  return propagated ? [{ type: 'run.failed', data: { error } }] : undefined;
}

/**
 * The next events of the turn's calls. Gates are asked first, so nothing is dispatched while a gate's task is
 * still to be opened.
 */
function nextCallEvents(loop: Loop, now: DecisionContext): Decided {
  if (loop.counts.idle === 0) return [];
  const open = unfinished(loop);
  const free = open.filter((call) => !call.busy && !mustWait(loop, call));
  const asked =
    standingGates(loop, now).length > 0 ? free.flatMap((call) => askNextGate(loop, call, now)) : [];
  if (asked.length > 0) return asked;

  const due = loop.setup.spec.parallelToolCalls ? free : free.filter((call) => call === open[0]);
  const planning = due.find(({ tool, item }) => item === undefined && isPlanningTool(tool));
  if (planning) return executePlanningCall(loop, planning, now);
  // The calls that start together get equal shares, so the share is worked out once, and only if one needs it.
  let budget: Budget | undefined;
  return due.map((call) =>
    call.tool === ASK.name
      ? askStarter(loop, call, now)
      : dispatchCall(loop, call, now, () => (budget ??= childBudget(loop, now))),
  );
}

/** Nobody is asked about a plan that would be refused anyway. */
function askNextGate(loop: Loop, call: Call, now: DecisionContext): Decided {
  const task = openGateTask(loop, call, now);
  if (!task) return [];
  if (call.item !== undefined) return [task];
  return [executePlanningCall(loop, call, now).find(({ type }) => type === 'agent.refused') ?? task];
}

function dispatchCall(
  loop: Loop,
  call: Call,
  now: DecisionContext,
  budgetOfChild: () => Budget,
): EffectEvent {
  const { id, tool, args, item } = call;
  const child = childFor(tool, args);
  // An approver's edit may have taken the call out of a gate's condition. It is still their approval that it spends.
  const gatedBy = call.cleared[0] ?? panelOf(loop, call, now);
  if (!child && item === undefined) return { type: 'tool.requested', data: { id, tool, args, gatedBy } };
  const grant = {
    ...budgetOfChild(),
    gates: standingGates(loop, now),
    tools: grantOf(now.run.start)?.tools,
  };
  const reviewing = reviewingGates(loop, now);
  const gates = reviewing.length > 0 ? reviewing : undefined;
  if (!child || item !== undefined) return askToCall(loop, call, { grant, gates, gatedBy });
  return { type: 'child.started', data: { id, ...child, grant, gates, gatedBy: call.cleared[0] } };
}
