import type { MarkedBlobs } from '@pawl/ports';
import { promised, type Connection } from './connection.ts';
import type { Writer } from './writer.ts';

export function sqliteBlobs(db: Connection, writer: Writer): MarkedBlobs {
  return {
    async put(key, content) {
      await writer.write(() => db.run('REPLACE INTO blobs (key, content) VALUES (?, ?)', key, content));
    },

    get: (key) =>
      promised(() => {
        const [row] = db.all<{ content: ArrayBuffer }>('SELECT content FROM blobs WHERE key = ?', key);
        if (!row) throw new Error(`${db.file} has no blob ${key}.`);
        return new Uint8Array(row.content);
      }),

    mark: () => promised(() => db.number('SELECT coalesce(max(id), 0) FROM blobs')),
  };
}
