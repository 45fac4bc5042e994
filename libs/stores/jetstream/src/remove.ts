import { setTimeout } from 'node:timers/promises';
import type { JetStreamManager } from '@nats-io/jetstream';
import type { Deletion } from '@pawl/ports';
import pLimit from 'p-limit';
import { hasCode } from './errors.ts';

const SEQUENCE_NOT_FOUND = 10043;
/** The general failure of a delete, which is also the answer when another client was first. */
const DELETE_FAILED = 10057;

const oneAtATime = pLimit(1);

/** Deletes a message, and says whether it was there. Unlike a purge, a plain delete never holds the server up. */
export async function remove(
  { streams }: JetStreamManager,
  stream: string,
  seq: number,
  { overwrite = false }: Deletion = {},
): Promise<boolean> {
  const request = (): Promise<boolean> => streams.deleteMessage(stream, seq, overwrite);
  try {
    return await (overwrite ? paced(request) : request());
  } catch (error) {
    if (hasCode(error, SEQUENCE_NOT_FOUND, DELETE_FAILED) && !(await streams.getMessage(stream, { seq })))
      return false;
    throw error;
  }
}

/** Deletes the message of a subject that has one at most. */
export async function removeKey(
  manager: JetStreamManager,
  stream: string,
  subject: string,
  deletion?: Deletion,
): Promise<void> {
  const message = await manager.streams.getMessage(stream, { last_by_subj: subject });
  if (message) await remove(manager, stream, message.seq, deletion);
}

/**
 * To overwrite one message, the server writes its whole block again, and the stream waits meanwhile.
 * So a process asks for one at a time, and then leaves the stream alone for as long as that took.
 */
function paced<T>(request: () => Promise<T>): Promise<T> {
  return oneAtATime(async () => {
    const began = performance.now();
    const answer = await request();
    await setTimeout(performance.now() - began);
    return answer;
  });
}
