import { createHash } from 'node:crypto';
import type { StoredMsg } from '@nats-io/jetstream';
import { jsonBytes, type IntakeMessage } from '@pawl/protocol';
import type { Session } from './connection.ts';
import { publishKeyed } from './keyed.ts';
import { MESSAGE_IDS, messageIdSubject } from './streams.ts';

/** How far apart two messages with one `Nats-Msg-Id` count as one. It is JetStream's default. */
const WINDOW_MS = 120_000;

type Claim = Pick<IntakeMessage, 'sequence' | 'at'>;

/**
 * The sequence of the message that holds this one's `Nats-Msg-Id`, which is its own unless it is a repeat. JetStream
 * would compare the ids of all callers. Here they are compared for each subject, and so for each caller.
 */
export async function claimMessageId(
  session: Session,
  { subject, messageId, sequence, at }: IntakeMessage,
): Promise<number> {
  if (messageId === undefined) return sequence;
  const key = createHash('sha256').update(`${subject} ${messageId}`).digest('base64url');
  const claimOf = (held: StoredMsg): Claim => held.json<Claim>();
  const held = await publishKeyed(
    session,
    { stream: MESSAGE_IDS, subject: messageIdSubject(key), body: jsonBytes({ sequence, at }) },
    (other) => Math.abs(at - claimOf(other).at) <= WINDOW_MS,
  );
  return held ? claimOf(held).sequence : sequence;
}
