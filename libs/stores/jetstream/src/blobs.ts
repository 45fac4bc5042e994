import type { JetStreamManager, StoredMsg } from '@nats-io/jetstream';
import { headers } from '@nats-io/transport-node';
import type { MarkedBlobs } from '@pawl/ports';
import type { Connection } from './connection.ts';
import { remove } from './remove.ts';
import { isStray, lastGenuine } from './strays.ts';
import { BLOBS, blobSubject } from './streams.ts';
import { nextMessage } from './walk.ts';

const CHUNK_BYTES = 512 * 1024;
/** Tells a chunk from a stray with the same bytes. A worker in another language need not set it. */
const CHUNK = 'Pawl-Chunk';

/**
 * Chunks on `<key>.<n>`, and then their count on `<key>.chunks`.
 * The NATS object store will not do: a second put of a name purges the first from under its readers.
 */
export class JetStreamBlobs implements MarkedBlobs {
  constructor(private readonly connection: Connection) {}

  /**
   * A chunk that is there already is replaced by its copy. It may belong to an expired run of the same id,
   * and a new sequence takes it out of the reach of whoever erases that run.
   */
  put(key: string, content: Uint8Array): Promise<void> {
    return this.connection.use(async ({ js, manager, health }) => {
      health.assertRoom();
      const count = Math.ceil(content.length / CHUNK_BYTES);
      const chunks = Array.from({ length: count }, (_, n): [string, Uint8Array] => [
        String(n),
        content.subarray(n * CHUNK_BYTES, (n + 1) * CHUNK_BYTES),
      ]);
      for (const [name, bytes] of [...chunks, ['chunks', String(count)] as const]) {
        const copy = await part(manager, key, name);
        const marked = headers();
        marked.set(CHUNK, name);
        await js.publish(blobSubject(`${key}.${name}`), bytes, { headers: marked });
        // It goes at once, or each try at a nearly full store would leave one more. If it cannot, it goes with its owner.
        if (copy) await remove(manager, BLOBS, copy.seq).catch(() => false);
      }
    });
  }

  get(key: string): Promise<Uint8Array> {
    return this.connection.use(({ manager }) => readBlob(manager, key));
  }

  mark(): Promise<number> {
    return this.connection.use(({ manager }) => lastBlob(manager));
  }
}

export async function lastBlob({ streams }: JetStreamManager): Promise<number> {
  return (await streams.info(BLOBS)).state.last_seq;
}

export async function readBlob(manager: JetStreamManager, key: string): Promise<Uint8Array> {
  const read = async (name: string): Promise<StoredMsg> => {
    const message = await part(manager, key, name);
    if (!message) throw new Error(`There is no blob ${key}.`);
    return message;
  };
  const count = Number((await read('chunks')).string());
  const chunks: Uint8Array[] = [];
  for (let n = 0; n < count; n++) chunks.push((await read(String(n))).data);
  return Buffer.concat(chunks);
}

/** The sequences of the messages that hold an owner's blobs. */
export async function* sequencesOfBlobs(manager: JetStreamManager, owner: string): AsyncGenerator<number> {
  const { state } = await manager.streams.info(BLOBS, { subjects_filter: blobSubject(`${owner}.>`) });
  for (const [subject, count] of Object.entries(state.subjects ?? {})) {
    const last = await manager.streams.getMessage(BLOBS, { last_by_subj: subject });
    if (!last) continue;
    // Reading forwards is slow in a large stream, and most subjects have one message.
    let earlier = count > 1 ? await nextMessage(manager, BLOBS, 0, subject) : null;
    for (
      ;
      earlier && earlier.seq < last.seq;
      earlier = await nextMessage(manager, BLOBS, earlier.seq, subject)
    )
      yield earlier.seq;
    yield last.seq;
  }
}

async function part(manager: JetStreamManager, key: string, name: string): Promise<StoredMsg | undefined> {
  const isChunk = (message: StoredMsg): boolean => message.header.has(CHUNK) || !isStray(message);
  return (await lastGenuine(manager, BLOBS, blobSubject(`${key}.${name}`), isChunk)).message;
}
