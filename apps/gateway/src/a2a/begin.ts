import type { Message } from '@a2a-js/sdk';
import { parseRef } from '@pawl/calls';
import { isJsonObject, PawlError, type Start } from '@pawl/kernel';
import { invalidInput } from '@pawl/protocol';
import { allowsContext } from '@pawl/runtime';
import { requireRole } from '../access/user.ts';
import { hasConversations, type Offer } from '../peer/offer.ts';
import type { Peer } from '../peer/peer.ts';
import { valuesOf } from './message.ts';

/** Where a run that has no conversation keeps the `contextId` that its client chose, in its context. */
const CONTEXT_KEY = 'a2aContextId';

export function contextIdOf({ id, conversationId, context }: Start): string {
  const chosen = context?.[CONTEXT_KEY];
  return conversationId ?? (typeof chosen === 'string' ? chosen : id);
}

/**
 * Starts the run that a message asks for, unless that message came before. Gives its id, or that of the run in progress
 * if that takes the message.
 */
export async function beginTask(
  peer: Peer,
  offer: Offer,
  message: Message,
  { context, whenBusy }: { context?: unknown; whenBusy?: unknown } = {},
): Promise<string> {
  requireRole(peer.user, ['caller']);
  if (context !== undefined && !isJsonObject(context))
    throw invalidInput('metadata.context must be an object.');
  const { messageId, contextId } = message;
  const id = peer.runId('a2a', offer, messageId || undefined);
  const setting = hasConversations(offer)
    ? { context, conversationId: contextId ? await ownConversation(peer, offer, contextId) : id }
    : { context: contextId ? { ...context, [CONTEXT_KEY]: contextId } : context };
  try {
    const values = valuesOf(message, { takesFiles: hasConversations(offer) });
    return (await peer.start(offer, { id, values, whenBusy, ...setting })).id;
  } catch (error) {
    if (!(error instanceof PawlError) || error.code !== 'RUN_ID_CONFLICT') throw error;
    throw invalidInput('Another message had this messageId. Give each message its own.');
  }
}

/** Checks that the conversation is this agent's. It keeps its first agent, which would otherwise answer in this one's name. */
async function ownConversation({ core, user }: Peer, { name }: Offer, contextId: string): Promise<string> {
  const { ref, context } = (await core.conversations.founding(contextId))?.admission ?? {};
  // Admission refuses another tenant's conversation, without saying whose it is.
  if (ref === undefined || !allowsContext(user, context) || parseRef(ref)?.name === name) return contextId;
  throw invalidInput('contextId names a conversation with another agent. Leave it out to begin a new one.');
}
