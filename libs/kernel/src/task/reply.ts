import type { Failure } from '../failure.ts';
import type { TaskInput, Timed } from '../input.ts';
import type { Machines } from '../machine.ts';
import type { Run } from '../run.ts';

/** Why the run's machine cannot take this reply. The task then stays open. */
export function replyRefusal(machines: Machines, run: Run, input: Timed<TaskInput>): Failure | undefined {
  if (input.type !== 'decide' || input.verdict !== 'replied') return undefined;
  const { effectId, value = null, at } = input;
  const reason = machines[run.start.type].replyRefusal?.(run.state, effectId, value, { at, run });
  return reason === undefined
    ? undefined
    : { code: 'INVALID_INPUT', message: `The reply was not taken. ${reason}` };
}
