import { costShare, grantOf, least, totalTokens, type Grant } from '@pawl/kernel';
import { leavesOf } from './state.ts';
import type { Stride } from './stride.ts';

/** Without `maxSteps`, a run may take this many between two waits. */
const DEFAULT_STEPS = 100_000;

export function tokensSpent({ state, now }: Stride): number {
  return state.carriedTokens + totalTokens(now.run.usage);
}

export function stepsLeft({ state: { setup, steps, wokeAt } }: Stride): number {
  return (setup.maxSteps ?? wokeAt + DEFAULT_STEPS) - steps;
}

/** Which budget is used up, if one is. */
export function exhaustion(stride: Stride): string | undefined {
  const { state, now } = stride;
  if (now.at >= (state.deadlineAt ?? Infinity)) return 'deadline: the run took too long';
  if (stepsLeft(stride) <= 0) return `steps: the run has taken ${state.steps} steps`;
  const [cap, { cost = 0 }] = [grantOf(now.run.start)?.maxCost, now.run.usage];
  if (cap !== undefined && cost >= cap) return `cost: the run has cost ${cost} of ${cap}`;
  const [spent, pool] = [tokensSpent(stride), poolOf(stride)];
  return pool !== undefined && spent >= pool
    ? `tokens: the run has used ${spent} of ${pool} tokens`
    : undefined;
}

/**
 * What binds a child as it binds this run. What is neither spent nor granted of a budget is split evenly
 * between the frames that have no child running, and the children that go on `beside` them.
 */
export function grantFor(stride: Stride, { beside = 0 } = {}): Grant {
  const { state, now } = stride;
  const gates = grantOf(now.run.start)?.gates ?? [];
  const tools = state.setup.allowed;
  const pool = poolOf(stride);
  const cap = grantOf(now.run.start)?.maxCost;
  if (pool === undefined && cap === undefined) return { gates, tools };
  const held = (budget: 'granted' | 'grantedCost'): number =>
    Object.values(state.open).reduce((sum, effect) => sum + (effect[budget] ?? 0), 0);
  const claimants = leavesOf(state).filter(
    ({ doing }) =>
      !doing?.effects.some((id) => (state.open[id]?.granted ?? state.open[id]?.grantedCost) !== undefined),
  );
  const parts = claimants.length + beside;
  return {
    gates,
    tools,
    maxTokens:
      pool === undefined
        ? undefined
        : Math.max(0, Math.floor((pool - tokensSpent(stride) - held('granted')) / parts)),
    maxCost: costShare(cap, now.run.usage, held('grantedCost'), parts),
  };
}

function poolOf({ state, now }: Stride): number | undefined {
  return least(state.setup.maxTokens, grantOf(now.run.start)?.maxTokens);
}
