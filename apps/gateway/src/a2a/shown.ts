import { TaskState, type Task } from '@a2a-js/sdk';
import { parseEffectKey } from '@pawl/kernel';
import { Notes } from '@pawl/runtime';
import type { Peer } from '../peer/peer.ts';

/** Notes that the peer is shown the question that this task asks, if it asks one. Call it before the task is sent. */
export async function recordShown(peer: Peer, task: Task): Promise<Task> {
  const { state, message } = task.status ?? {};
  const questionId = state === TaskState.TASK_STATE_INPUT_REQUIRED ? message?.messageId : undefined;
  if (questionId !== undefined && !(await wasShown(peer, questionId)))
    await notesOfAsker(peer, questionId).write(['shown', questionId, peer.user.name]);
  return task;
}

/** Whether any replica has shown the peer this question. */
export async function wasShown(peer: Peer, questionId: string): Promise<boolean> {
  return (await notesOfAsker(peer, questionId).read(['shown', questionId, peer.user.name])) !== undefined;
}

function notesOfAsker({ core }: Peer, questionId: string): Notes {
  const asker = parseEffectKey(questionId);
  if (!asker) throw new Error(`${questionId} is not the id of an inbox task.`);
  return new Notes(core.store.blobs, asker.runId);
}
