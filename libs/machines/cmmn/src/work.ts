import type { Trigger, EffectEvent, Json } from '@pawl/kernel';
import { bindToAgents } from './binding.ts';
import type { TransitionCause } from './events.ts';
import { kindOf } from './kinds/index.ts';
import type { Transition } from './model.ts';
import { storeOutputs, sealVariables } from './results.ts';
import { effectOf, type Instance } from './state.ts';
import { failureOf, type CaseDecisionBuilder } from './decision-builder.ts';
import { complete, fault, move, plan } from './transitions.ts';

/** Makes a stage or a task active. A task that cannot ask for its effect faults. */
export function activate(
  builder: CaseDecisionBuilder,
  waiting: Instance,
  transition: Transition,
  grounds?: TransitionCause,
): void {
  move(builder, waiting, transition, grounds);
  const instance = builder.latest(waiting);
  const item = builder.item(instance);
  if (item.kind === 'stage') plan(builder, instance.id, item.children);
  if (!('blocking' in item)) return;

  const error = failureOf(() => {
    const { inputs = {}, grant } = instance.summons ?? {};
    const scope = builder.scope(instance.cause);
    const { tools, seals = {} } = builder.state;
    const request = kindOf(item).request(item, { scope, tools, seals, inputs, grant });
    if (!request) return;
    sealVariables(builder, item);
    const event = { ...request, data: { id: effectOf(instance), ...request.data } } as EffectEvent;
    builder.record(bindToAgents(builder, instance, event));
  });
  if (error) fault(builder, instance, error);
  else if (!item.blocking) complete(builder, instance);
}

/** Ends a task whose effect has ended. */
export function finishTask(
  builder: CaseDecisionBuilder,
  instance: Instance,
  { effect, outcome }: Trigger & { type: 'resume' },
): void {
  const item = builder.item(instance);
  if (!('blocking' in item)) return;
  if (!outcome.ok) {
    fault(builder, instance, outcome.error);
    return;
  }
  const kind = kindOf(item);
  const result = kind.resultOf ? kind.resultOf(outcome.value as Json) : (outcome.value as Json);
  const own = kind.unmapped?.(result, effect);
  const error = failureOf(() => storeOutputs(builder, item, result, instance.cause, own));
  if (error) fault(builder, instance, error);
  else complete(builder, instance, own ?? result);
}
