import type { Dispatch } from '@pawl/broker';
import { encodeTimer } from '@pawl/protocol';
import type { Session } from './connection.ts';
import { isKeyTaken } from './errors.ts';
import { removeKey } from './remove.ts';
import { jobSubject, signalSubject, streamOf, timerSubject } from './streams.ts';

/** Publishes everything at once, in order, and waits for the streams to confirm. */
export async function dispatch(session: Session, dispatches: readonly Dispatch[]): Promise<void> {
  await Promise.all(dispatches.map((each) => publish(session, each)));
}

async function publish(session: Session, dispatched: Dispatch): Promise<void> {
  switch (dispatched.kind) {
    case 'job':
      return publishOnce(session, jobSubject(dispatched.queue, dispatched.key), dispatched.body);
    case 'recall':
      return removeKey(
        session.manager,
        streamOf(dispatched.queue),
        jobSubject(dispatched.queue, dispatched.key),
      );
    case 'timer':
      await session.js.publish(timerSubject(dispatched.key), encodeTimer(dispatched.dueAt));
      return;
    case 'signal':
      session.nats.publish(signalSubject(dispatched.topic), dispatched.body);
  }
}

/** Publishes to a keyed stream, where a message that is already there counts as success. */
async function publishOnce({ js }: Session, subject: string, body: Uint8Array): Promise<void> {
  try {
    await js.publish(subject, body);
  } catch (error) {
    if (!isKeyTaken(error)) throw error;
  }
}
