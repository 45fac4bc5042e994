import type { Message } from '@a2a-js/sdk';
import { UnsupportedOperationError } from '@a2a-js/sdk/errors';
import { PawlError } from '@pawl/kernel';
import { invalidInput } from '@pawl/protocol';
import { runNotFound, TasksApi } from '@pawl/runtime';
import { asTaskUser, requireRole } from '../access/user.ts';
import type { Peer } from '../peer/peer.ts';
import { replyOf } from './message.ts';
import { wasShown } from './shown.ts';
import { isAddressee, questionFor, questionsOf, type TaskAccess } from './task.ts';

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

  const open = now ? questionsOf(now) : [];
  const groups = [...(now?.asked ?? []), ...open.flatMap((each) => each.groups)];
  if (!readable && !isAddressee(user, groups)) throw runNotFound(id);
  if (message.contextId && message.contextId !== contextId) {
    throw invalidInput(`contextId is not that of task ${id}.`);
  }

  const named: unknown = message.metadata?.inboxTaskId;
  const candidates = open.filter((each) => (named ?? each.id) === each.id);
  if (candidates.length === 0) {
    const which = named === undefined ? 'no open question' : 'no such open question';
    throw new UnsupportedOperationError(`Task ${id} has ${which}, and takes no other message.`);
  }
  requireRole(user, ['approver']);
  const question = questionFor(user, candidates);
  if (!question) throw new PawlError('FORBIDDEN', `Task ${id} asks none of the groups of ${user.name}.`);
  if (named === undefined && !(await wasShown(peer, question.id))) {
    throw new UnsupportedOperationError(
      `Task ${id} now asks a question that ${user.name} has not been shown. Read it with GetTask, and then reply.`,
    );
  }
  const given = { by: user.name, value: replyOf(message), comment };
  await new TasksApi(peer.core).decide(question.id, 'reply', given, asTaskUser(user));
}

async function hasReplied({ progress, user }: Peer, id: string, comment: string): Promise<boolean> {
  for await (const decision of progress.decisions(id)) {
    if (decision.by === user.name && decision.comment === comment.toWellFormed()) return true;
  }
  return false;
}
