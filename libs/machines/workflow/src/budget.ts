import { costShare, grantOf, least, totalTokens, type Grant } from '@pawl/kernel';
import { leavesOf, type Flow, type OpenEffect } from './state.ts';
import type { WorkflowDecisionBuilder } from './decision-builder.ts';

/** Without `maxSteps`, a run may take this many between two waits. */
const DEFAULT_STEPS = 100_000;

export function tokensSpent({ state, now }: WorkflowDecisionBuilder): number {
  return state.carriedTokens + totalTokens(now.run.usage);
}

/** The steps that are neither taken nor lent to a child. */
export function stepsLeft({ state }: WorkflowDecisionBuilder): number {
  return (state.setup.maxSteps ?? state.wokeAt + DEFAULT_STEPS) - state.steps - stepsLent(state);
}

/** Whether the run must wait for a child to give back steps. It needs one to enter a node, and one to lend there. */
export function awaitsSteps(builder: WorkflowDecisionBuilder): boolean {
  return stepsLent(builder.state) > 0 && stepsLeft(builder) < 2;
}

/** How many frames hold a lane and have no child running. They share what is left of each budget. */
export function claimantsOf(state: Flow): number {
  const isGranted = ({ granted, grantedCost, grantedSteps }: OpenEffect = {}): boolean =>
    (granted ?? grantedCost ?? grantedSteps) !== undefined;
  return leavesOf(state).filter(({ doing }) => !doing?.effects.some((id) => isGranted(state.open[id])))
    .length;
}

function stepsLent({ open }: Flow): number {
  return Object.values(open).reduce((sum, { grantedSteps = 0 }) => sum + grantedSteps, 0);
}

/** Which budget is used up, if one is. */
export function exhaustion(builder: WorkflowDecisionBuilder): string | undefined {
  const { state, now } = builder;
  if (now.at >= (state.deadlineAt ?? Infinity)) return 'deadline: the run took too long';
  if (stepsLeft(builder) <= 0) return `steps: the run has taken ${state.steps} steps`;
  const [cap, { cost = 0 }] = [grantOf(now.run.start)?.maxCost, now.run.usage];
  if (cap !== undefined && cost >= cap) return `cost: the run has cost ${cost} of ${cap}`;
  const [spent, pool] = [tokensSpent(builder), poolOf(builder)];
  return pool !== undefined && spent >= pool
    ? `tokens: the run has used ${spent} of ${pool} tokens`
    : undefined;
}

/**
 * What binds a child as it binds this run. What is neither spent nor granted of a budget is split evenly
 * between the frames that have no child running, and the children that go on `beside` them.
 */
export function grantFor(builder: WorkflowDecisionBuilder, { beside = 0 } = {}): Grant {
  const { state, now } = builder;
  const gates = grantOf(now.run.start)?.gates ?? [];
  const tools = state.setup.allowed;
  const pool = poolOf(builder);
  const cap = grantOf(now.run.start)?.maxCost;
  if (pool === undefined && cap === undefined) return { gates, tools };
  const held = (budget: 'granted' | 'grantedCost'): number =>
    Object.values(state.open).reduce((sum, effect) => sum + (effect[budget] ?? 0), 0);
  const parts = claimantsOf(state) + beside;
  return {
    gates,
    tools,
    maxTokens:
      pool === undefined
        ? undefined
        : Math.max(0, Math.floor((pool - tokensSpent(builder) - held('granted')) / parts)),
    maxCost: costShare(cap, now.run.usage, held('grantedCost'), parts),
  };
}

function poolOf({ state, now }: WorkflowDecisionBuilder): number | undefined {
  return least(state.setup.maxTokens, grantOf(now.run.start)?.maxTokens);
}
