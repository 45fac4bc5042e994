import { setTimeout } from 'node:timers/promises';
import { Unavailable, type Dispatch } from '@pawl/broker';
import { encodeTimer } from '@pawl/protocol';
import type { Session } from './connection.ts';
import { isKeyTaken } from './errors.ts';
import { removeKey } from './remove.ts';
import { jobSubject, signalSubject, streamOf, timerSubject } from './streams.ts';

const PAUSES_MS = [0, 10, 100];

/** Publishes everything at once, in order, and waits for the streams to confirm. */
export async function dispatch(session: Session, dispatches: readonly Dispatch[]): Promise<void> {
  await Promise.all(dispatches.map((each) => publish(session, each)));
}

async function publish(session: Session, dispatched: Dispatch): Promise<void> {
  switch (dispatched.kind) {
    case 'job':
      return publishOnce(
        session,
        streamOf(dispatched.queue),
        jobSubject(dispatched.queue, dispatched.key),
        dispatched.body,
      );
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

/**
 * Publishes to a keyed stream, where a message that is already there counts as success. A cluster also calls a key
 * taken while its message waits for a quorum, and may yet be lost with the leader. So that is looked up.
 */
async function publishOnce(
  { js, manager }: Session,
  stream: string,
  subject: string,
  body: Uint8Array,
): Promise<void> {
  for (const pauseMs of PAUSES_MS) {
    if (pauseMs > 0) await setTimeout(pauseMs);
    try {
      await js.publish(subject, body);
      return;
    } catch (error) {
      if (!isKeyTaken(error)) throw error;
    }
    if (await manager.streams.getMessage(stream, { last_by_subj: subject })) return;
  }
  throw new Unavailable(`NATS has not yet agreed on a job of ${stream}.`);
}
