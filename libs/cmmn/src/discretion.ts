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
    .filter((item) => !used.has(item.id) || stride.holds(item, item.repetition))
    .filter((item) => item.applicability?.every((rule) => stride.holds(item, rule)));
}
