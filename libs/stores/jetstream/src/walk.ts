import type { JetStreamManager, MsgRequest, StoredMsg } from '@nats-io/jetstream';
import type { Connection } from './connection.ts';

/** The messages that a stream holds, oldest first, read without a consumer. */
export async function* walk(
  connection: Connection,
  stream: string,
  after = 0,
  subject = '>',
): AsyncGenerator<StoredMsg> {
  for (let seq = after; ;) {
    const message = await connection.use(({ manager }) => nextMessage(manager, stream, seq, subject));
    if (!message) return;
    yield message;
    seq = message.seq;
  }
}

export function nextMessage(
  { streams }: JetStreamManager,
  stream: string,
  after: number,
  subject = '>',
): Promise<StoredMsg | null> {
  return streams.getMessage(stream, { seq: after + 1, next_by_subj: subject } as MsgRequest);
}
