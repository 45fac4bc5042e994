import type { MsgRequest, StoredMsg } from '@nats-io/jetstream';
import type { Connection } from './connection.ts';

/** The messages that a stream holds, oldest first, read without a consumer. */
export async function* walk(connection: Connection, stream: string): AsyncGenerator<StoredMsg> {
  for (let seq = 1; ;) {
    const next = { seq, next_by_subj: '>' } as MsgRequest;
    const message = await connection.use(({ manager }) => manager.streams.getMessage(stream, next));
    if (!message) return;
    yield message;
    seq = message.seq + 1;
  }
}
