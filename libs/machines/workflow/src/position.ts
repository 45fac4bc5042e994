import { totalTokens, type Run } from '@pawl/kernel';
import { leavesOf, type Flow } from './state.ts';

/** Where a run of a graph is, and what it has spent. */
export interface Position {
  /** The node that each lane is at. */
  readonly nodes: readonly string[];
  readonly budget: {
    readonly steps: number;
    readonly tokens: number;
    readonly maxSteps?: number;
    readonly maxTokens?: number;
  };
}

/** Nothing for a run of another machine. */
export function positionOf({ start, state, usage, end }: Run): Position | undefined {
  if (start.type !== 'workflow:run') return undefined;
  const flow = state as Flow;
  const { maxSteps, maxTokens } = flow.setup;
  return {
    nodes: end ? [] : leavesOf(flow).map(({ cursor }) => cursor),
    budget: { steps: flow.steps, tokens: flow.carriedTokens + totalTokens(usage), maxSteps, maxTokens },
  };
}
