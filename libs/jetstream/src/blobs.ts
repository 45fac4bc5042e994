import type { JetStreamManager, StoredMsg } from '@nats-io/jetstream';
import type { Blobs } from '@pawl/broker';
import type { Connection } from './connection.ts';
import { publishOnce } from './dispatch.ts';
import { BLOBS, blobSubject } from './streams.ts';

const CHUNK_BYTES = 512 * 1024;

/**
 * Chunks that are written once, on `<key>.<n>`, and then their count on `<key>.chunks`.
 * The NATS object store will not do: a second put of a name purges the first from under its readers.
 */
export class JetStreamBlobs implements Blobs {
  constructor(private readonly connection: Connection) {}

  put(key: string, content: Uint8Array): Promise<void> {
    return this.connection.use(async (session) => {
      if (await part(session.manager, key, 'chunks')) return;
      const chunks = Math.ceil(content.length / CHUNK_BYTES);
      for (let n = 0; n < chunks; n++) {
        await publishOnce(
          session,
          blobSubject(`${key}.${n}`),
          content.subarray(n * CHUNK_BYTES, (n + 1) * CHUNK_BYTES),
        );
      }
      await publishOnce(session, blobSubject(`${key}.chunks`), Buffer.from(String(chunks)));
    });
  }

  get(key: string): Promise<Uint8Array> {
    return this.connection.use(({ manager }) => readBlob(manager, key));
  }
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

function part(manager: JetStreamManager, key: string, name: string): Promise<StoredMsg | null> {
  return manager.streams.getMessage(BLOBS, { last_by_subj: blobSubject(`${key}.${name}`) });
}
