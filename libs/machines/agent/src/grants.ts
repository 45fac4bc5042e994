import { childFor } from '@pawl/calls';
import {
  addUsage,
  costShare,
  grantOf,
  isOwnTool,
  least,
  totalTokens,
  type Gate,
  type Grant,
  type DecisionContext,
  type Usage,
} from '@pawl/kernel';
import { everyGate } from './gates.ts';
import { runningSpawns, unfinished, type Call, type Loop } from './state.ts';

/** What binds a graph that this run writes, or a child that it spawns: its own tools, and all of its gates. */
export function delegatedAuthority(loop: Loop, now: DecisionContext): { tools: string[]; gates: Gate[] } {
  const tools = loop.setup.tools.map(({ name }) => name).filter((name) => !isOwnTool(name));
  return { tools, gates: everyGate(loop, now) };
}

/** The lower of the spec's cap and the parent's grant. */
export function tokenBudget(loop: Loop, now: DecisionContext): number | undefined {
  return least(loop.setup.spec.maxTotalTokens || undefined, grantOf(now.run.start)?.maxTokens);
}

export function costBudget(loop: Loop, now: DecisionContext): number | undefined {
  return least(loop.setup.spec.maxCost, grantOf(now.run.start)?.maxCost);
}

/** What counts against the budgets. The runs that a case starts for its agent are the case's, so it reports them. */
export function spentBy({ offer }: Loop, { run }: DecisionContext): Usage {
  return addUsage(run.usage, offer?.spent);
}

/** The tokens that are neither spent nor granted to a child that is running. */
export function freeTokens(loop: Loop, now: DecisionContext): number | undefined {
  const budget = tokenBudget(loop, now);
  return budget === undefined
    ? undefined
    : budget - totalTokens(spentBy(loop, now)) - grantedToChildren(loop, 'granted');
}

/** The cost that is neither spent nor granted to a running child, divided into this many equal parts. */
export function freeCost(loop: Loop, now: DecisionContext, parts = 1): number | undefined {
  const budget = costBudget(loop, now);
  return budget === undefined
    ? undefined
    : costShare(budget, spentBy(loop, now), grantedToChildren(loop, 'grantedCost'), parts);
}

/** The budget of one child. What is free is split evenly between the parent and the children that have yet to start. */
export function childBudget(loop: Loop, now: DecisionContext): Pick<Grant, 'maxTokens' | 'maxCost'> {
  if (tokenBudget(loop, now) === undefined && costBudget(loop, now) === undefined) return {};
  // What an item has used is known only from the next offer, so each item keeps its part for the whole turn.
  const isItem = ({ item, tool }: Call): boolean => loop.offer?.spent !== undefined && item === tool;
  const waiting = loop.offer?.spent ? loop.calls : unfinished(loop).filter(({ dispatched }) => !dispatched);
  const toStart = waiting.filter(
    (call) => isItem(call) || (childFor(call.tool, call.args) ?? call.tool === 'subagent:spawn'),
  ).length;
  const free = freeTokens(loop, now);
  return {
    maxTokens: free === undefined ? undefined : Math.max(0, Math.floor(free / (toStart + 1))),
    maxCost: freeCost(loop, now, toStart + 1),
  };
}

function grantedToChildren(loop: Loop, budget: 'granted' | 'grantedCost'): number {
  return [...unfinished(loop), ...runningSpawns(loop)].reduce(
    (sum, { child }) => sum + (child?.[budget] ?? 0),
    0,
  );
}
