import { childFor } from '@pawl/capability';
import { grantOf, least, totalTokens, type Gate, type Moment } from '@pawl/kernel';
import { everyGate } from './gates.ts';
import { runningSpawns, unfinished, type Loop } from './state.ts';

/** What binds a graph that this run writes, or a child that it spawns: its own tools, and all of its gates. */
export function authority(loop: Loop, now: Moment): { tools: string[]; gates: Gate[] } {
  return { tools: loop.setup.tools.map(({ name }) => name), gates: everyGate(loop, now) };
}

/** The lower of the spec's cap and the parent's grant. */
export function tokenBudget(loop: Loop, now: Moment): number | undefined {
  return least(loop.setup.spec.maxTotalTokens || undefined, grantOf(now.run.start)?.maxTokens);
}

/** The tokens that are neither spent nor granted to a child that is running. */
export function freeTokens(loop: Loop, now: Moment): number | undefined {
  const budget = tokenBudget(loop, now);
  if (budget === undefined) return undefined;
  const granted = [...unfinished(loop), ...runningSpawns(loop)].reduce(
    (sum, { child }) => sum + (child?.granted ?? 0),
    0,
  );
  return budget - totalTokens(now.run.usage) - granted;
}

/** The free tokens are split evenly between the children still to start and the parent. */
export function tokenShare(loop: Loop, now: Moment): number | undefined {
  const free = freeTokens(loop, now);
  if (free === undefined) return undefined;
  const toStart = unfinished(loop).filter(
    ({ dispatched, tool, args }) => !dispatched && (childFor(tool, args) ?? tool === 'subagent:spawn'),
  ).length;
  return Math.max(0, Math.floor(free / (toStart + 1)));
}
