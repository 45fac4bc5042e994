import { cpSync, readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { sum } from './processes.mjs';

export const bytesIn = (dir) =>
  sum(
    readdirSync(dir, { recursive: true })
      .map((name) => statSync(join(dir, name), { throwIfNoEntry: false }))
      .map((stat) => (stat?.isFile() ? stat.size : 0)),
  );

/** The size of an idle SQLite database once its log is folded in. Its owner locks it, so a copy is opened. */
export function databaseBytes(dir, name) {
  const copy = `${dir}-copy`;
  cpSync(dir, copy, { recursive: true });
  const database = new DatabaseSync(join(copy, name));
  try {
    const pages = 'pragma_page_count, pragma_freelist_count, pragma_page_size';
    return database.prepare(`SELECT (page_count - freelist_count) * page_size AS bytes FROM ${pages}`).get()
      .bytes;
  } finally {
    database.close();
    rmSync(copy, { recursive: true });
  }
}
