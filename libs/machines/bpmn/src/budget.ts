import { grantOf } from '@pawl/kernel';
import { isCapped, shareOf, spentByChildren, type Budget } from '@pawl/model-elements';
import type { Stride } from './stride.ts';

/** A child's part of the run's budget. What is left is split evenly with the tokens that are about to move. */
export function childBudget(stride: Stride): Budget {
  const budget = grantOf(stride.now.run.start);
  if (!budget || !isCapped(budget)) return {};
  const rivals = stride.state.tokens.map(({ node, stance, tally }) =>
    tally && !stride.node(node).loop?.sequential ? tally.count - tally.begun : Number(stance === 'arrived'),
  );
  return shareOf(
    budget,
    spentByChildren(stride),
    rivals.reduce((sum, count) => sum + count, 1),
  );
}
