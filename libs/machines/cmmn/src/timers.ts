import { restOf, scheduleOf, valueOf } from '@pawl/model-elements';
import type { ItemOf } from './model.ts';
import { effectOf, type Instance } from './state.ts';
import type { Stride } from './stride.ts';
import { complete, move, plan } from './transitions.ts';

/** Throws `INVALID_TIMER` or `EXPRESSION_ERROR`. */
export function arm(stride: Stride, instance: Instance, { timer }: ItemOf<'timerEventListener'>): void {
  const schedule = scheduleOf(valueOf(timer, stride.surroundings()), stride.now.at);
  stride.record({ type: 'case.scheduled', data: { instance: instance.id, schedule } });
  stride.record({ type: 'timer.armed', data: { id: effectOf(instance), dueAt: schedule.firstAt } });
}

/** Each turn of a cycle is an instance of its own. */
export function ring(stride: Stride, instance: Instance): void {
  const schedule = instance.schedule && restOf(instance.schedule, stride.now.at);
  if (!schedule) {
    complete(stride, instance);
    return;
  }
  move(stride, instance, 'occur');
  for (const next of plan(stride, instance.stage, [instance.item], { schedule })) {
    stride.record({ type: 'timer.armed', data: { id: effectOf(next), dueAt: schedule.firstAt } });
  }
}
