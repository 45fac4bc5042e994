import type { DeadLetter, DeadLetters } from '@pawl/broker';
import { promised, type Connection } from './connection.ts';
import type { Writer } from './writer.ts';

interface Row {
  readonly id: number;
  /** The source and the reason as JSON, since libsql cuts plain text at a NUL. */
  readonly label: string;
  readonly body: ArrayBuffer;
}

export function sqliteDeadLetters(db: Connection, writer: Writer): DeadLetters {
  const next = (id: number): Promise<Row | undefined> =>
    promised(
      () => db.all<Row>('SELECT id, label, body FROM dead_letters WHERE id > ? ORDER BY id LIMIT 1', id)[0],
    );

  return {
    async add({ source, reason, body }) {
      const label = JSON.stringify({ source, reason });
      await writer.write(() => db.run('INSERT INTO dead_letters (label, body) VALUES (?, ?)', label, body));
    },

    async *list() {
      for (let row = await next(0); row; row = await next(row.id)) {
        yield { ...(JSON.parse(row.label) as Omit<DeadLetter, 'body'>), body: new Uint8Array(row.body) };
      }
    },
  };
}
