import type { JetStreamManager } from '@nats-io/jetstream';
import { hasCode } from './errors.ts';

const SEQUENCE_NOT_FOUND = 10043;
/** The general failure of a delete, which is also the answer when another client was first. */
const DELETE_FAILED = 10057;

/** Deletes a message, and says whether it was there. Unlike a purge, this never holds the server up. */
export async function remove({ streams }: JetStreamManager, stream: string, seq: number): Promise<boolean> {
  try {
    return await streams.deleteMessage(stream, seq, false);
  } catch (error) {
    if (hasCode(error, SEQUENCE_NOT_FOUND, DELETE_FAILED) && !(await streams.getMessage(stream, { seq })))
      return false;
    throw error;
  }
}

/** Deletes the message of a subject that has one at most. */
export async function removeKey(manager: JetStreamManager, stream: string, subject: string): Promise<void> {
  const message = await manager.streams.getMessage(stream, { last_by_subj: subject });
  if (message) await remove(manager, stream, message.seq);
}
