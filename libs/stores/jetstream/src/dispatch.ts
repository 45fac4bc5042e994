import type { Dispatch } from '@pawl/ports';
import { encodeTimer } from '@pawl/protocol';
import type { Session } from './connection.ts';
import { publishKeyed } from './keyed.ts';
import { removeKey } from './remove.ts';
import { publishReply } from './replies.ts';
import { jobSubject, signalSubject, streamOf, timerSubject } from './streams.ts';

/** Publishes everything at once, in order, and waits for the streams to confirm. */
export async function dispatch(session: Session, dispatches: readonly Dispatch[]): Promise<void> {
  await Promise.all(dispatches.map((each) => publish(session, each)));
}

async function publish(session: Session, dispatched: Dispatch): Promise<void> {
  switch (dispatched.kind) {
    case 'job':
      await publishKeyed(session, {
        stream: streamOf(dispatched.queue),
        subject: jobSubject(dispatched.queue, dispatched.key),
        body: dispatched.body,
      });
      return;
    case 'recall':
      return removeKey(
        session.manager,
        streamOf(dispatched.queue),
        jobSubject(dispatched.queue, dispatched.key),
      );
    case 'timer':
      await session.js.publish(timerSubject(dispatched.key), encodeTimer(dispatched.dueAt));
      return;
    case 'reply':
      return publishReply(session, dispatched);
    case 'signal':
      session.nats.publish(signalSubject(dispatched.topic), dispatched.body);
  }
}
