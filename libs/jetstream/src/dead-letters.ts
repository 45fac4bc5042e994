import type { Blobs, DeadLetter, DeadLetters } from '@pawl/broker';
import { decodeDeadLetter, encodeDeadLetter } from '@pawl/protocol';
import type { Connection } from './connection.ts';
import { DEAD_LETTER_SUBJECT, DEAD_LETTERS } from './streams.ts';
import { walk } from './walk.ts';

export class JetStreamDeadLetters implements DeadLetters {
  constructor(
    private readonly connection: Connection,
    private readonly blobs: Blobs,
  ) {}

  async add(letter: DeadLetter): Promise<void> {
    const body = await encodeDeadLetter(this.blobs, letter);
    await this.connection.use(({ js }) => js.publish(DEAD_LETTER_SUBJECT, body));
  }

  async *list(): AsyncGenerator<DeadLetter> {
    for await (const { data } of walk(this.connection, DEAD_LETTERS))
      yield await decodeDeadLetter(this.blobs, data);
  }
}
