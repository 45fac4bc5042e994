import { findPending, own, PawlError, type Failure, type Json, type Run } from '@pawl/kernel';
import { clamp, reduce } from './board/reduce.ts';
import { boardOf, nodeOf, waitingFor, type Flow } from './state.ts';

/**
 * Why the node that waits for a task could not write this reply. Its board stands still while it waits, so the answer
 * holds until the task closes. Nothing for a run of another machine.
 */
export function replyRefusal(run: Run, taskId: string, value: Json): Failure | undefined {
  const task = findPending(run, taskId);
  if (run.start.type !== 'workflow:run' || task?.kind !== 'task') return undefined;
  const flow = run.state as Flow;
  const effectId = task.question.kind === 'unknown-outcome' ? task.question.payload.effectId : taskId;
  const frame = waitingFor(flow, effectId);
  const node = frame && nodeOf(flow, frame);
  if (!frame || node?.writes === undefined) return undefined;
  try {
    const written = reduce(node.writes_mode ?? 'overwrite', own(boardOf(flow, frame), node.writes), value);
    clamp(written, `The value of ${JSON.stringify(node.writes)}`);
    return undefined;
  } catch (error) {
    if (!(error instanceof PawlError)) throw error;
    return { code: 'INVALID_INPUT', message: `The run cannot keep this reply. ${error.message}` };
  }
}
