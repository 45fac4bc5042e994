import { PawlError } from '@pawl/kernel';
import type { Item } from './model.ts';
import { childrenOf, hasEnded, type Instance } from './state.ts';
import type { CaseDecisionBuilder } from './decision-builder.ts';

/** The discretionary items that may be planned into an active stage now: its own, and those of its human tasks. */
export function applicableIn(builder: CaseDecisionBuilder, stage: Instance): Item[] {
  const children = childrenOf(builder.state, stage);
  const listed = [
    stage,
    ...children.filter((child) => builder.item(child).kind === 'humanTask' && !hasEnded(child)),
  ]
    .map((owner) => builder.item(owner))
    .flatMap((owner) => ('discretionary' in owner ? owner.discretionary : []));
  const used = new Set(
    children.filter(({ state }) => state !== 'failed' && state !== 'terminated').map(({ item }) => item),
  );
  return [...new Set(listed)]
    .map((item) => builder.item({ item }))
    .filter((item) => applies(builder, item, used.has(item.id)));
}

/** Nothing waits for the answer, so a rule that fails gives a warning, and does not end the case. */
function applies(builder: CaseDecisionBuilder, item: Item, isUsed: boolean): boolean {
  const rules = [...(item.applicability ?? []), ...(isUsed ? [item.repetition] : [])];
  try {
    return rules.every((rule) => builder.holds(item, rule));
  } catch (error) {
    if (!(error instanceof PawlError)) throw error;
    builder.warn(`A discretionary item did not apply. ${error.message}`);
    return false;
  }
}
