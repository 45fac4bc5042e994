import { criteriaIndexOf } from './criteria-index.ts';
import type { Grounds } from './events.ts';
import type { Criterion } from './model.ts';
import { hasEnded, isLive, type Instance } from './state.ts';
import type { Stride } from './stride.ts';

/** An instance that may enter, or must exit. */
export interface Opening {
  readonly instance: Instance;
  readonly way: 'entry' | 'exit';
  readonly grounds: Grounds;
  /** The move that satisfied its last on-part, if it has on-parts. */
  readonly since?: number;
}

/** Exits come first. Then events are answered in the order in which they happened, and then the rest. */
export function nextOpening(stride: Stride): Opening | undefined {
  const { state } = stride;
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
    const exit = satisfied(stride, instance, 'exit');
    if (exit) return exit;
  }
  let first: Opening | undefined;
  for (const instance of candidates) {
    const entry = entryOf(stride, instance);
    if (entry && (!first || (entry.since ?? Infinity) < (first.since ?? Infinity))) first = entry;
  }
  return first;
}

function entryOf(stride: Stride, instance: Instance): Opening | undefined {
  const { kind, entry } = stride.item(instance);
  if (instance.state !== 'available' || instance.schedule || kind === 'userEventListener') return undefined;
  return entry.length === 0 ? { instance, way: 'entry', grounds: {} } : satisfied(stride, instance, 'entry');
}

function satisfied(stride: Stride, instance: Instance, way: Opening['way']): Opening | undefined {
  const item = stride.item(instance);
  const open = ({ id, on, if: condition = 'true' }: Criterion): Opening | undefined => {
    const heard = instance.heard.filter(({ criterion }) => criterion === id);
    const cause = heard.findLast(({ fault }) => fault)?.fault;
    if (heard.length < on.length || !stride.holds(item, condition, cause)) return undefined;
    return { instance, way, grounds: { criterion: id, cause }, since: heard.at(-1)?.move };
  };
  for (const criterion of item[way]) {
    const opening = open(criterion);
    if (opening) return opening;
  }
  return undefined;
}
