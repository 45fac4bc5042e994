import type { StoredMsg } from '@nats-io/jetstream';
import {
  letterNumber,
  lettersAfter,
  pageOfLetters,
  type Blobs,
  type DeadLetter,
  type DeadLetters,
  type Deletion,
  type Page,
  type Paging,
  type StoredDeadLetter,
} from '@pawl/ports';
import { blobOwnerOfLetter, decodeDeadLetter, encodeDeadLetter } from '@pawl/protocol';
import { sequencesOfBlobs } from './blobs.ts';
import type { Connection } from './connection.ts';
import { remove } from './remove.ts';
import { isStray } from './strays.ts';
import { BLOBS, DEAD_LETTER_SUBJECT, DEAD_LETTERS } from './streams.ts';
import { walk } from './walk.ts';

/** A letter's id is its sequence. */
export class JetStreamDeadLetters implements DeadLetters {
  constructor(
    private readonly connection: Connection,
    private readonly blobs: Blobs,
  ) {}

  async add(letter: DeadLetter): Promise<void> {
    const body = await encodeDeadLetter(this.blobs, letter);
    await this.connection.use(({ js }) => js.publish(DEAD_LETTER_SUBJECT, body));
  }

  async list({ cursor, limit }: Paging): Promise<Page<StoredDeadLetter>> {
    const letters: StoredDeadLetter[] = [];
    for await (const message of walk(this.connection, DEAD_LETTERS, lettersAfter(cursor))) {
      if (isStray(message)) {
        await this.connection.use(({ manager }) => remove(manager, DEAD_LETTERS, message.seq));
        continue;
      }
      const letter = await this.open(message);
      if (letter && letters.push(letter) > limit) break;
    }
    return pageOfLetters(letters, limit);
  }

  async get(id: string): Promise<StoredDeadLetter | undefined> {
    const message = await this.find(id);
    return message ? this.open(message) : undefined;
  }

  async count(): Promise<number> {
    const { state } = await this.connection.use(({ manager }) => manager.streams.info(DEAD_LETTERS));
    return state.messages;
  }

  async drop(id: string, deletion?: Deletion): Promise<boolean> {
    const message = await this.find(id);
    if (!message) return false;
    return this.connection.use(async ({ manager }) => {
      const dropped = await remove(manager, DEAD_LETTERS, message.seq, deletion);
      const owner = blobOwnerOfLetter(message.data);
      if (owner)
        for await (const seq of sequencesOfBlobs(manager, owner)) await remove(manager, BLOBS, seq, deletion);
      return dropped;
    });
  }

  private async find(id: string): Promise<StoredMsg | null> {
    const seq = letterNumber(id);
    if (seq === undefined) return null;
    const message = await this.connection.use(({ manager }) =>
      manager.streams.getMessage(DEAD_LETTERS, { seq }),
    );
    return message && isStray(message) ? null : message;
  }

  /** Gives nothing if the letter is dropped while its blob is read. */
  private async open({ seq, time, data }: StoredMsg): Promise<StoredDeadLetter | undefined> {
    const id = String(seq);
    try {
      return { id, at: time.getTime(), ...(await decodeDeadLetter(this.blobs, data)) };
    } catch (error) {
      if (await this.find(id)) throw error;
      return undefined;
    }
  }
}
