import { parseEffectKey } from '@pawl/kernel';
import { Notes } from '@pawl/runtime';
import type { Peer } from '../peer/peer.ts';

/** A message that was sent to an A2A task. */
export interface SentMessage {
  readonly taskId: string;
  readonly messageId: string;
}

/** Notes which question the message answers, so that it can never answer another. Call it before the reply is made. */
export async function recordReply(
  peer: Peer,
  { taskId, messageId }: SentMessage,
  questionId: string,
): Promise<void> {
  if (messageId)
    await new Notes(peer.core.store.blobs, taskId).write(['reply', peer.user.name, messageId], questionId);
}

/** The question that the message was sent to before, and whether its sender has answered that. */
export async function earlierReply(
  { core, runs, user }: Peer,
  { taskId, messageId }: SentMessage,
): Promise<{ questionId: string; wasTaken: boolean } | undefined> {
  const questionId = await new Notes(core.store.blobs, taskId).read(['reply', user.name, messageId]);
  const question = typeof questionId === 'string' && parseEffectKey(questionId);
  if (!question) return undefined;
  const wasTaken = (await runs.history(question.runId)).some(
    ({ type, data }) => type === 'task.decided' && data.id === question.effectId && data.by === user.name,
  );
  return { questionId, wasTaken };
}
