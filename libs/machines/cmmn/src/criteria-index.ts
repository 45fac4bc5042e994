import { memoize } from '@pawl/kernel';
import type { CaseModel, Criterion, Transition } from './model.ts';

/** What a model's criteria wait for. With it, a transition is shown only to the items that it can affect. */
interface CriteriaIndex {
  /** The items with an on-part for a transition of an item, by `eventKey`. */
  readonly listeners: ReadonlyMap<string, readonly string[]>;
  /** The items that can enter although none of their on-parts has been satisfied. */
  readonly enterWithoutEvent: ReadonlySet<string>;
  /** The items that can exit although none of their on-parts has been satisfied. */
  readonly exitWithoutEvent: ReadonlySet<string>;
}

export function eventKey(item: string, transition: Transition): string {
  return `${transition} ${item}`;
}

export const criteriaIndexOf = memoize(({ items }: CaseModel): CriteriaIndex => {
  const listeners = new Map<string, string[]>();
  const [enterWithoutEvent, exitWithoutEvent] = [new Set<string>(), new Set<string>()];
  const needsNoEvent = ({ on }: Criterion): boolean => on.length === 0;
  for (const { id, entry, exit } of Object.values(items)) {
    if (entry.length === 0 || entry.some(needsNoEvent)) enterWithoutEvent.add(id);
    if (exit.some(needsNoEvent)) exitWithoutEvent.add(id);
    for (const { source, transition } of [...entry, ...exit].flatMap(({ on }) => on)) {
      const key = eventKey(source, transition);
      listeners.set(key, [...(listeners.get(key) ?? []), id]);
    }
  }
  return { listeners, enterWithoutEvent, exitWithoutEvent };
});
