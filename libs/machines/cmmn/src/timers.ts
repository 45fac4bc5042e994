import { restOf, scheduleOf, valueOf } from '@pawl/model-elements';
import type { ItemOf } from './model.ts';
import { effectOf, type Instance } from './state.ts';
import type { CaseDecisionBuilder } from './decision-builder.ts';
import { complete, move, plan } from './transitions.ts';

/** Throws `INVALID_TIMER` or `EXPRESSION_ERROR`. */
export function armTimer(
  builder: CaseDecisionBuilder,
  instance: Instance,
  { timer }: ItemOf<'timerEventListener'>,
): void {
  const schedule = scheduleOf(valueOf(timer, builder.scope()), builder.now.at);
  builder.record({ type: 'case.scheduled', data: { instance: instance.id, schedule } });
  builder.record({ type: 'timer.armed', data: { id: effectOf(instance), dueAt: schedule.firstAt } });
}

/** Each turn of a cycle is an instance of its own. */
export function fireTimer(builder: CaseDecisionBuilder, instance: Instance): void {
  const schedule = instance.schedule && restOf(instance.schedule, builder.now.at);
  if (!schedule) {
    complete(builder, instance);
    return;
  }
  move(builder, instance, 'occur');
  for (const next of plan(builder, instance.stage, [instance.item], { schedule })) {
    builder.record({ type: 'timer.armed', data: { id: effectOf(next), dueAt: schedule.firstAt } });
  }
}
