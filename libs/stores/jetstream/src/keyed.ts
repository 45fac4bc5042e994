import { setTimeout } from 'node:timers/promises';
import type { StoredMsg } from '@nats-io/jetstream';
import type { MsgHdrs } from '@nats-io/transport-node';
import { Unavailable } from '@pawl/ports';
import type { Session } from './connection.ts';
import { isKeyTaken } from './errors.ts';
import { remove } from './remove.ts';
import { isStray } from './strays.ts';

const PAUSES_MS = [0, 10, 100];

export interface KeyedMessage {
  readonly stream: string;
  readonly subject: string;
  readonly body: Uint8Array;
  readonly headers?: MsgHdrs;
}

/**
 * Publishes to a stream that holds one message for each subject. If another is there and `stays`, it is returned;
 * otherwise it is replaced, as a stray always is. A cluster also calls a key taken while its message waits for a
 * quorum, and may yet be lost with the leader, so only a message that can be read back counts.
 */
export async function publishKeyed(
  { js, manager }: Session,
  { stream, subject, body, headers }: KeyedMessage,
  stays: (held: StoredMsg) => boolean = () => true,
): Promise<StoredMsg | undefined> {
  for (const pauseMs of PAUSES_MS) {
    if (pauseMs > 0) await setTimeout(pauseMs);
    try {
      await js.publish(subject, body, { headers });
      return undefined;
    } catch (error) {
      if (!isKeyTaken(error)) throw error;
    }
    const held = await manager.streams.getMessage(stream, { last_by_subj: subject });
    if (held && !isStray(held) && stays(held)) return held;
    if (held) await remove(manager, stream, held.seq);
  }
  throw new Unavailable(`NATS has not yet agreed on a message of ${stream}.`);
}
