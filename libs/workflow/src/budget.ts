import { grantOf, least, totalTokens, type Grant } from '@pawl/kernel';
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
  const [spent, pool] = [tokensSpent(stride), poolOf(stride)];
  return pool !== undefined && spent >= pool
    ? `tokens: the run has used ${spent} of ${pool} tokens`
    : undefined;
}

/**
 * What binds a child as it binds this run. The tokens that are neither spent nor granted are split evenly
 * between the frames that have no child running, and the children that go on `beside` them.
 */
export function grantFor(stride: Stride, { beside = 0 } = {}): Grant {
  const { state, now } = stride;
  const gates = grantOf(now.run.start)?.gates ?? [];
  const tools = state.setup.allowed;
  const pool = poolOf(stride);
  if (pool === undefined) return { gates, tools };
  const granted = Object.values(state.open).reduce((sum, { granted = 0 }) => sum + granted, 0);
  const claimants = leavesOf(state).filter(
    ({ doing }) => !doing?.effects.some((id) => state.open[id]?.granted !== undefined),
  );
  return {
    gates,
    tools,
    maxTokens: Math.max(0, Math.floor((pool - tokensSpent(stride) - granted) / (claimants.length + beside))),
  };
}

function poolOf({ state, now }: Stride): number | undefined {
  return least(state.setup.maxTokens, grantOf(now.run.start)?.maxTokens);
}
