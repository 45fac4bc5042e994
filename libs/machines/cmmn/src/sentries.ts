import { criteriaIndexOf } from './criteria-index.ts';
import type { TransitionCause } from './events.ts';
import type { Criterion } from './model.ts';
import { hasEnded, isLive, type Instance } from './state.ts';
import type { CaseDecisionBuilder } from './decision-builder.ts';

/** A satisfied criterion, with the instance that may therefore enter or must exit. */
export interface SatisfiedCriterion {
  readonly instance: Instance;
  readonly way: 'entry' | 'exit';
  readonly grounds: TransitionCause;
  /** The move that satisfied its last on-part, if it has on-parts. */
  readonly since?: number;
}

/** Exits come first. Then events are answered in the order in which they happened, and then the rest. */
export function nextSatisfiedCriterion(builder: CaseDecisionBuilder): SatisfiedCriterion | undefined {
  const { state } = builder;
  const { enterWithoutEvent, exitWithoutEvent } = criteriaIndexOf(state.model);
  const candidates = state.instances.filter(
    (each) =>
      !hasEnded(each) &&
      (each.heard.length > 0 ||
        exitWithoutEvent.has(each.item) ||
        (each.state === 'available' && enterWithoutEvent.has(each.item))) &&
      isLive(state, each),
  );
  for (const instance of candidates) {
    const exit = satisfied(builder, instance, 'exit');
    if (exit) return exit;
  }
  let first: SatisfiedCriterion | undefined;
  for (const instance of candidates) {
    const entry = entryOf(builder, instance);
    if (entry && (!first || (entry.since ?? Infinity) < (first.since ?? Infinity))) first = entry;
  }
  return first;
}

function entryOf(builder: CaseDecisionBuilder, instance: Instance): SatisfiedCriterion | undefined {
  const { kind, entry } = builder.item(instance);
  if (instance.state !== 'available' || instance.schedule || kind === 'userEventListener') return undefined;
  return entry.length === 0 ? { instance, way: 'entry', grounds: {} } : satisfied(builder, instance, 'entry');
}

function satisfied(
  builder: CaseDecisionBuilder,
  instance: Instance,
  way: SatisfiedCriterion['way'],
): SatisfiedCriterion | undefined {
  const item = builder.item(instance);
  const open = ({ id, on, if: condition = 'true' }: Criterion): SatisfiedCriterion | undefined => {
    const heard = instance.heard.filter(({ criterion }) => criterion === id);
    const cause = heard.findLast(({ fault }) => fault)?.fault;
    if (heard.length < on.length || !builder.holds(item, condition, cause)) return undefined;
    return { instance, way, grounds: { criterion: id, cause }, since: heard.at(-1)?.move };
  };
  for (const criterion of item[way]) {
    const opening = open(criterion);
    if (opening) return opening;
  }
  return undefined;
}
