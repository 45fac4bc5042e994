import type { Trigger, EffectEvent, Json } from '@pawl/kernel';
import { bindToAgents } from './binding.ts';
import type { Grounds } from './events.ts';
import { kindOf } from './kinds/index.ts';
import type { Transition } from './model.ts';
import { keep, sealVariables } from './results.ts';
import { effectOf, type Instance } from './state.ts';
import { failureOf, type Stride } from './stride.ts';
import { complete, fault, move, plan } from './transitions.ts';

/** Makes a stage or a task active. A task that cannot ask for its effect faults. */
export function activate(stride: Stride, waiting: Instance, transition: Transition, grounds?: Grounds): void {
  move(stride, waiting, transition, grounds);
  const instance = stride.latest(waiting);
  const item = stride.item(instance);
  if (item.kind === 'stage') plan(stride, instance.id, item.children);
  if (!('blocking' in item)) return;

  const error = failureOf(() => {
    const { inputs = {}, grant } = instance.summons ?? {};
    const surroundings = stride.surroundings(instance.cause);
    const { tools, seals = {} } = stride.state;
    const request = kindOf(item).request(item, { surroundings, tools, seals, inputs, grant });
    if (!request) return;
    sealVariables(stride, item);
    const event = { ...request, data: { id: effectOf(instance), ...request.data } } as EffectEvent;
    stride.record(bindToAgents(stride, instance, event));
  });
  if (error) fault(stride, instance, error);
  else if (!item.blocking) complete(stride, instance);
}

/** Ends a task whose effect has ended. */
export function conclude(
  stride: Stride,
  instance: Instance,
  { effect, outcome }: Trigger & { type: 'resume' },
): void {
  const item = stride.item(instance);
  if (!('blocking' in item)) return;
  if (!outcome.ok) {
    fault(stride, instance, outcome.error);
    return;
  }
  const kind = kindOf(item);
  const result = kind.resultOf ? kind.resultOf(outcome.value as Json) : (outcome.value as Json);
  const own = kind.unmapped?.(result, effect);
  const error = failureOf(() => keep(stride, item, result, instance.cause, own));
  if (error) fault(stride, instance, error);
  else complete(stride, instance, own ?? result);
}
