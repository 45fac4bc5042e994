import { PawlError } from '@pawl/kernel';
import type { Item } from './model.ts';
import { childrenOf, hasEnded, type Instance } from './state.ts';
import type { Stride } from './stride.ts';

/** The discretionary items that may be planned into an active stage now: its own, and those of its human tasks. */
export function applicableIn(stride: Stride, stage: Instance): Item[] {
  const children = childrenOf(stride.state, stage);
  const listed = [
    stage,
    ...children.filter((child) => stride.item(child).kind === 'humanTask' && !hasEnded(child)),
  ]
    .map((owner) => stride.item(owner))
    .flatMap((owner) => ('discretionary' in owner ? owner.discretionary : []));
  const used = new Set(
    children.filter(({ state }) => state !== 'failed' && state !== 'terminated').map(({ item }) => item),
  );
  return [...new Set(listed)]
    .map((item) => stride.item({ item }))
    .filter((item) => applies(stride, item, used.has(item.id)));
}

/** Nothing waits for the answer, so a rule that fails gives a warning, and does not end the case. */
function applies(stride: Stride, item: Item, isUsed: boolean): boolean {
  const rules = [...(item.applicability ?? []), ...(isUsed ? [item.repetition] : [])];
  try {
    return rules.every((rule) => stride.holds(item, rule));
  } catch (error) {
    if (!(error instanceof PawlError)) throw error;
    stride.warn(`A discretionary item did not apply. ${error.message}`);
    return false;
  }
}
