import type { Blobs } from '@pawl/ports';
import type { Database } from './database.ts';

export class PostgresBlobs implements Blobs {
  constructor(private readonly database: Database) {}

  async put(key: string, content: Uint8Array): Promise<void> {
    await this.database.query('INSERT INTO pawl.blobs VALUES ($1, $2) ON CONFLICT DO NOTHING', key, content);
  }

  async get(key: string): Promise<Uint8Array> {
    const sql = 'SELECT content FROM pawl.blobs WHERE key = $1';
    const [row] = await this.database.query<{ content: Buffer }>(sql, key);
    if (!row) throw new Error(`There is no blob ${key}.`);
    return row.content;
  }
}
