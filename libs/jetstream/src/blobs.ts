import type { JetStreamManager, StoredMsg } from '@nats-io/jetstream';
import type { Blobs } from '@pawl/broker';
import type { Connection } from './connection.ts';
import { BLOBS, blobSubject } from './streams.ts';

const CHUNK_BYTES = 512 * 1024;

/**
 * Chunks on `<key>.<n>`, and then their count on `<key>.chunks`.
 * The NATS object store will not do: a second put of a name purges the first from under its readers.
 */
export class JetStreamBlobs implements Blobs {
  constructor(private readonly connection: Connection) {}

  /**
   * A chunk that is there already is replaced by its copy. It may belong to an expired run of the same id,
   * and a new sequence takes it out of the reach of whoever erases that run.
   */
  put(key: string, content: Uint8Array): Promise<void> {
    return this.connection.use(async ({ js }) => {
      const chunks = Math.ceil(content.length / CHUNK_BYTES);
      for (let n = 0; n < chunks; n++) {
        await js.publish(
          blobSubject(`${key}.${n}`),
          content.subarray(n * CHUNK_BYTES, (n + 1) * CHUNK_BYTES),
        );
      }
      await js.publish(blobSubject(`${key}.chunks`), String(chunks));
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
export async function* sequencesOfBlobs(
  { streams }: JetStreamManager,
  owner: string,
): AsyncGenerator<number> {
  const { state } = await streams.info(BLOBS, { subjects_filter: blobSubject(`${owner}.>`) });
  for (const subject of Object.keys(state.subjects ?? {})) {
    const message = await streams.getMessage(BLOBS, { last_by_subj: subject });
    if (message) yield message.seq;
  }
}

function part(manager: JetStreamManager, key: string, name: string): Promise<StoredMsg | null> {
  return manager.streams.getMessage(BLOBS, { last_by_subj: blobSubject(`${key}.${name}`) });
}
