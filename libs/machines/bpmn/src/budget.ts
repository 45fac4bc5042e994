import { grantOf } from '@pawl/kernel';
import { isCapped, shareOf, spentByChildren, type Budget } from '@pawl/model-elements';
import type { ProcessDecisionBuilder } from './decision-builder.ts';

/** A child's part of the run's budget. What is left is split evenly with the tokens that are about to move. */
export function childBudget(builder: ProcessDecisionBuilder): Budget {
  const budget = grantOf(builder.now.run.start);
  if (!budget || !isCapped(budget)) return {};
  const rivals = builder.state.tokens.map(({ node, stance, tally }) =>
    tally && !builder.node(node).loop?.sequential ? tally.count - tally.begun : Number(stance === 'arrived'),
  );
  return shareOf(
    budget,
    spentByChildren(builder),
    rivals.reduce((sum, count) => sum + count, 1),
  );
}
