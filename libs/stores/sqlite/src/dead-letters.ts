import {
  letterNumber,
  lettersAfter,
  pageOfLetters,
  type Clock,
  type DeadLetter,
  type DeadLetters,
  type StoredDeadLetter,
} from '@pawl/ports';
import { promised, type Connection } from './connection.ts';
import type { Writer } from './writer.ts';

interface Row {
  readonly id: number;
  readonly at: number;
  /** All but the body as JSON, since libsql cuts plain text at a NUL. */
  readonly label: string;
  readonly body: ArrayBuffer;
}

export function sqliteDeadLetters(db: Connection, writer: Writer, clock: Clock): DeadLetters {
  const select = (clause: string, ...values: (number | null)[]): StoredDeadLetter[] =>
    db.all<Row>(`SELECT id, at, label, body FROM dead_letters WHERE ${clause}`, ...values).map(letterOf);

  return {
    async add({ source, reason, envelope, body }) {
      const label = JSON.stringify({ source, reason, envelope });
      await writer.write(() =>
        db.run('INSERT INTO dead_letters (at, label, body) VALUES (?, ?, ?)', clock.now(), label, body),
      );
    },

    list: ({ cursor, limit }) =>
      promised(() =>
        pageOfLetters(select('id > ? ORDER BY id LIMIT ?', lettersAfter(cursor), limit + 1), limit),
      ),

    get: (id) => promised(() => select('id = ?', letterNumber(id) ?? null)[0]),

    count: () => promised(() => db.number('SELECT count(*) FROM dead_letters')),

    drop: (id) =>
      writer.write(
        () => db.run('DELETE FROM dead_letters WHERE id = ?', letterNumber(id) ?? null).changes > 0,
      ),
  };
}

function letterOf({ id, at, label, body }: Row): StoredDeadLetter {
  return {
    id: String(id),
    at,
    ...(JSON.parse(label) as Omit<DeadLetter, 'body'>),
    body: new Uint8Array(body),
  };
}
