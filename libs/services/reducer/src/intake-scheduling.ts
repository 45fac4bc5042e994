import { isJsonObject, PRIORITIES } from '@pawl/kernel';
import { flowOf, Unreadable, type IntakeMessage, type Scheduling } from '@pawl/protocol';
import { callerConfinement, type Settings } from '@pawl/runtime';
import { requestIn } from './intake-request.ts';

/** A message that cannot be read takes an ordinary turn, in which it becomes a dead letter. */
export function schedulingOfIntake(message: IntakeMessage, settings: Settings): Scheduling {
  try {
    const decoded = requestIn(message);
    if (decoded.verb !== 'start') return { urgent: decoded.verb === 'cancel' };
    const { priority, context } = decoded.request;
    const { confinement } = callerConfinement(decoded.reply.caller, settings);
    const start = {
      priority: PRIORITIES.find((each) => each === priority),
      context: { ...(isJsonObject(context) && context), ...confinement?.context },
    };
    return flowOf(start, settings.tenantKey);
  } catch (error) {
    if (error instanceof Unreadable) return {};
    throw error;
  }
}
