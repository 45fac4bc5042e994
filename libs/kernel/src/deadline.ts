import { DEADLINE } from './effect.ts';
import type { EffectEvent } from './event.ts';
import { least } from './least.ts';
import type { DecisionContext } from './machine.ts';

/** Arms the earlier of the parent's deadline and the run's own, which is `seconds` from now. 0 is none of its own. */
export function armDeadline({ at, run }: DecisionContext, seconds = 0): EffectEvent[] {
  const dueAt = least(seconds > 0 ? at + Math.ceil(seconds * 1000) : undefined, run.start.parent?.deadlineAt);
  return dueAt === undefined ? [] : [{ type: 'timer.armed', data: { id: DEADLINE, dueAt } }];
}
