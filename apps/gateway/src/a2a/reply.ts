import type { Message } from '@a2a-js/sdk';
import { UnsupportedOperationError } from '@a2a-js/sdk/errors';
import { isToStarter, PawlError, starterGroup } from '@pawl/kernel';
import { invalidInput } from '@pawl/protocol';
import { mayDecideTask, runNotFound, TasksApi, type Progress } from '@pawl/runtime';
import { asTaskUser, requireRole, type User } from '../access/user.ts';
import type { Peer } from '../peer/peer.ts';
import { answerIn, replyOf } from './message.ts';
import { earlierReply, recordReply } from './replies.ts';
import { wasShown } from './shown.ts';
import { questionFor, questionsOf, type TaskAccess } from './task.ts';

/**
 * Passes a message to the inbox, as the reply to one of the task's questions. It is never a verdict on an
 * approval, nor the result of a call whose outcome is unknown.
 */
export async function replyTo(
  peer: Peer,
  { id, contextId, readable }: TaskAccess,
  message: Message,
): Promise<void> {
  const { user } = peer;
  // The questions are read before the replies, so a message that is repeated cannot answer the next question.
  const now = await peer.progress.get(id);
  const comment = message.messageId ? `A2A message ${message.messageId}` : undefined;
  if (comment !== undefined && (await hasReplied(peer, id, comment))) return;
  const sent = { taskId: id, messageId: message.messageId };
  const earlier = await earlierReply(peer, sent);
  if (earlier?.wasTaken) return;

  const open = now ? questionsOf(now) : [];
  if (!readable && !(now && hasBeenAsked(user, now))) throw runNotFound(id);
  if (message.contextId && message.contextId !== contextId) {
    throw invalidInput(`contextId is not that of task ${id}.`);
  }

  const named: unknown = earlier?.questionId ?? message.metadata?.inboxTaskId;
  const candidates = open.filter((each) => (named ?? each.id) === each.id);
  if (candidates.length === 0) {
    const which = named === undefined ? 'no open question' : 'no such open question';
    throw new UnsupportedOperationError(`Task ${id} has ${which}, and takes no other message.`);
  }
  const question = questionFor(user, candidates);
  if (!question) {
    requireRole(user, ['approver']);
    throw new PawlError('FORBIDDEN', `Task ${id} asks none of the groups of ${user.name}.`);
  }
  if (named === undefined && !(await wasShown(peer, question.id))) {
    throw new UnsupportedOperationError(
      `Task ${id} now asks a question that ${user.name} has not been shown. Read it with GetTask, and then reply.`,
    );
  }
  // An agent's model would read the comment, so a note keeps the message's id instead.
  const given = isToStarter(question) ? { value: answerIn(message) } : { value: replyOf(message), comment };
  if (isToStarter(question)) await recordReply(peer, sent, question.id);
  await new TasksApi(peer.core).decide(question.id, 'reply', { ...given, by: user.name }, asTaskUser(user));
}

/** Whether the task asks one of the user's groups, or has done so. */
function hasBeenAsked(user: User, now: Progress): boolean {
  const groups = now.asked.filter((group) => !group.startsWith(starterGroup('')));
  const wasAsked = groups.length > 0 && mayDecideTask(asTaskUser(user), { groups });
  return wasAsked || questionFor(user, questionsOf(now)) !== undefined;
}

async function hasReplied({ progress, user }: Peer, id: string, comment: string): Promise<boolean> {
  for await (const decision of progress.decisions(id)) {
    if (decision.by === user.name && decision.comment === comment.toWellFormed()) return true;
  }
  return false;
}
