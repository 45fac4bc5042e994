import { PawlError, type Failure, type Json, type Outcome } from '@pawl/kernel';
import type { Grounds, Planned } from './events.ts';
import { occurs, type Item, type Transition } from './model.ts';
import { childrenOf, effectOf, isSettled, lineageOf, type Instance, type ItemState } from './state.ts';
import type { Stride } from './stride.ts';

/** How many instances a case may hold at once, and how many items its model may have. */
export const MOST_ITEMS = 1000;

const LEADS_TO: Readonly<Record<Transition, ItemState>> = {
  create: 'available',
  enable: 'enabled',
  disable: 'disabled',
  reenable: 'enabled',
  start: 'active',
  manualStart: 'active',
  reactivate: 'active',
  complete: 'completed',
  occur: 'completed',
  fault: 'failed',
  terminate: 'terminated',
  exit: 'terminated',
  parentTerminate: 'terminated',
};

export function move(
  stride: Stride,
  instance: Instance,
  transition: Transition,
  grounds: Grounds = {},
): void {
  const { id, item } = instance;
  stride.record({
    type: 'case.moved',
    data: { instance: id, item, transition, to: LEADS_TO[transition], ...grounds },
  });
}

/** Creates an instance of each item in the stage. Throws `CASE_TOO_LARGE`. */
export function plan(
  stride: Stride,
  stage: number | undefined,
  items: readonly string[],
  fields: Partial<Planned> = {},
): Instance[] {
  const { instances: existing, created } = stride.state;
  if (items.length === 0) return [];
  if (existing.length + items.length > MOST_ITEMS) {
    throw new PawlError('CASE_TOO_LARGE', `A case may hold ${MOST_ITEMS} instances of its items at once.`);
  }
  const instances = items.map((id, index) => {
    const item = stride.item({ item: id });
    return { id: created + index + 1, item: id, required: stride.holds(item, item.required), ...fields };
  });
  stride.record({ type: 'case.planned', data: { stage, instances } });
  return stride.state.instances.slice(existing.length);
}

export function complete(stride: Stride, instance: Instance, result: Json = {}, grounds?: Grounds): void {
  end(stride, instance, occurs(stride.item(instance)) ? 'occur' : 'complete', grounds);
  const error = stride.state.safeguards && faultWithin(stride, instance);
  answer(stride, instance, error ? { ok: false, error } : { ok: true, value: result });
  repeatAfter(stride, instance);
}

export function fault(stride: Stride, instance: Instance, error: Failure): void {
  move(stride, instance, 'fault', { error });
  answer(stride, instance, { ok: false, error });
}

export function terminate(
  stride: Stride,
  instance: Instance,
  transition: Transition,
  grounds?: Grounds,
): void {
  const effect = effectOf(instance);
  if (stride.state.open.includes(effect)) stride.record({ type: 'effect.cancelled', data: { id: effect } });
  end(stride, instance, transition, grounds);
  const message = `The case terminated ${instance.item} before it was done.`;
  answer(stride, instance, { ok: false, error: { code: 'ITEM_TERMINATED', message } });
}

/** Whether a new instance waits for the next event as soon as this one enters. Any other repeats once it is done. */
function repeatsOnEntry({ kind, entry }: Item): boolean {
  return kind !== 'timerEventListener' && entry.some(({ on }) => on.length > 0);
}

/** A discretionary item is only ever planned by a person or an agent. */
export function isRepeated(stride: Stride, item: Item): boolean {
  return !item.applicability && stride.holds(item, item.repetition);
}

function repeatAfter(stride: Stride, instance: Instance): void {
  const item = stride.item(instance);
  if (!repeatsOnEntry(item) && isRepeated(stride, item)) plan(stride, instance.stage, [item.id]);
}

/** A stage that ends takes with it whatever could still have happened inside it. */
function end(stride: Stride, instance: Instance, transition: Transition, grounds?: Grounds): void {
  const children = stride.item(instance).kind === 'stage' ? childrenOf(stride.state, instance) : [];
  for (const child of children.filter((each) => !isSettled(each))) {
    terminate(stride, child, occurs(stride.item(child)) ? 'parentTerminate' : 'exit');
  }
  move(stride, instance, transition, grounds);
}

/** A stage completes although a task in it has failed. The agent that started it must not take that for success. */
function faultWithin({ state }: Stride, stage: Instance): Failure | undefined {
  if (!stage.summons?.request) return undefined;
  return state.instances.find(
    (each) =>
      each.error &&
      state.faults.some(({ item }) => item === each.item) &&
      lineageOf(state, each).some(({ id }) => id === stage.id),
  )?.error;
}

function answer(stride: Stride, { summons }: Instance, outcome: Outcome): void {
  if (summons?.request && stride.state.open.includes(summons.request.child)) {
    stride.record({ type: 'request.answered', data: { ...summons.request, outcome } });
  }
}
