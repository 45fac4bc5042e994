import { PawlError, type Failure, type Json, type Outcome } from '@pawl/kernel';
import type { TransitionCause, Planned } from './events.ts';
import { occurs, type Item, type Transition } from './model.ts';
import { childrenOf, effectOf, isSettled, lineageOf, type Instance, type ItemState } from './state.ts';
import type { CaseDecisionBuilder } from './decision-builder.ts';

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
  builder: CaseDecisionBuilder,
  instance: Instance,
  transition: Transition,
  grounds: TransitionCause = {},
): void {
  const { id, item } = instance;
  builder.record({
    type: 'case.moved',
    data: { instance: id, item, transition, to: LEADS_TO[transition], ...grounds },
  });
}

/** Creates an instance of each item in the stage. Throws `CASE_TOO_LARGE`. */
export function plan(
  builder: CaseDecisionBuilder,
  stage: number | undefined,
  items: readonly string[],
  fields: Partial<Planned> = {},
): Instance[] {
  const { instances: existing, created } = builder.state;
  if (items.length === 0) return [];
  if (existing.length + items.length > MOST_ITEMS) {
    throw new PawlError('CASE_TOO_LARGE', `A case may hold ${MOST_ITEMS} instances of its items at once.`);
  }
  const instances = items.map((id, index) => {
    const item = builder.item({ item: id });
    return { id: created + index + 1, item: id, required: builder.holds(item, item.required), ...fields };
  });
  builder.record({ type: 'case.planned', data: { stage, instances } });
  return builder.state.instances.slice(existing.length);
}

export function complete(
  builder: CaseDecisionBuilder,
  instance: Instance,
  result: Json = {},
  grounds?: TransitionCause,
): void {
  end(builder, instance, occurs(builder.item(instance)) ? 'occur' : 'complete', grounds);
  const error = builder.state.safeguards && faultWithin(builder, instance);
  answer(builder, instance, error ? { ok: false, error } : { ok: true, value: result });
  repeatAfter(builder, instance);
}

export function fault(builder: CaseDecisionBuilder, instance: Instance, error: Failure): void {
  move(builder, instance, 'fault', { error });
  answer(builder, instance, { ok: false, error });
}

export function terminate(
  builder: CaseDecisionBuilder,
  instance: Instance,
  transition: Transition,
  grounds?: TransitionCause,
): void {
  const effect = effectOf(instance);
  if (builder.state.open.includes(effect)) builder.record({ type: 'effect.cancelled', data: { id: effect } });
  end(builder, instance, transition, grounds);
  const message = `The case terminated ${instance.item} before it was done.`;
  answer(builder, instance, { ok: false, error: { code: 'ITEM_TERMINATED', message } });
}

/** Whether a new instance waits for the next event as soon as this one enters. Any other repeats once it is done. */
function repeatsOnEntry({ kind, entry }: Item): boolean {
  return kind !== 'timerEventListener' && entry.some(({ on }) => on.length > 0);
}

/** A discretionary item is only ever planned by a person or an agent. */
export function isRepeated(builder: CaseDecisionBuilder, item: Item): boolean {
  return !item.applicability && builder.holds(item, item.repetition);
}

function repeatAfter(builder: CaseDecisionBuilder, instance: Instance): void {
  const item = builder.item(instance);
  if (!repeatsOnEntry(item) && isRepeated(builder, item)) plan(builder, instance.stage, [item.id]);
}

/** A stage that ends takes with it whatever could still have happened inside it. */
function end(
  builder: CaseDecisionBuilder,
  instance: Instance,
  transition: Transition,
  grounds?: TransitionCause,
): void {
  const children = builder.item(instance).kind === 'stage' ? childrenOf(builder.state, instance) : [];
  for (const child of children.filter((each) => !isSettled(each))) {
    terminate(builder, child, occurs(builder.item(child)) ? 'parentTerminate' : 'exit');
  }
  move(builder, instance, transition, grounds);
}

/** A stage completes although a task in it has failed. The agent that started it must not take that for success. */
function faultWithin({ state }: CaseDecisionBuilder, stage: Instance): Failure | undefined {
  if (!stage.summons?.request) return undefined;
  return state.instances.find(
    (each) =>
      each.error &&
      state.faults.some(({ item }) => item === each.item) &&
      lineageOf(state, each).some(({ id }) => id === stage.id),
  )?.error;
}

function answer(builder: CaseDecisionBuilder, { summons }: Instance, outcome: Outcome): void {
  if (summons?.request && builder.state.open.includes(summons.request.child)) {
    builder.record({ type: 'request.answered', data: { ...summons.request, outcome } });
  }
}
