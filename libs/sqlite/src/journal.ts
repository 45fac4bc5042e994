import { EMPTY_LOG, type Dispatch, type Head, type Journal } from '@pawl/broker';
import { promised, type Connection } from './connection.ts';
import type { Dispatcher } from './dispatcher.ts';
import type { Writer } from './writer.ts';

interface Row extends Head {
  readonly body: ArrayBuffer;
}

export class SqliteJournal implements Journal {
  constructor(
    private readonly db: Connection,
    private readonly writer: Writer,
    private readonly dispatcher: Dispatcher,
  ) {}

  read(log: string, after: Head): ReturnType<Journal['read']> {
    return promised(() => {
      const rows = this.db.all<Row>(
        'SELECT position, sequence, body FROM entries WHERE log = ? AND position > ? ORDER BY position',
        log,
        after.position,
      );
      const { position, sequence } = rows.at(-1) ?? after;
      return { entries: rows.map(bodyOf), head: { position, sequence } };
    });
  }

  commit(
    log: string,
    after: Head,
    entry: Uint8Array,
    dispatches: readonly Dispatch[],
  ): Promise<Head | undefined> {
    return this.writer.write(
      () => {
        const head = this.append(log, after, entry);
        if (head) this.dispatcher.record(dispatches);
        return head;
      },
      { onCommit: (head) => head && this.dispatcher.announce(dispatches) },
    );
  }

  follow(cursor: number, limit: number): ReturnType<Journal['follow']> {
    return promised(() => {
      const rows = this.db.all<Row>(
        'SELECT position, sequence, body FROM entries WHERE sequence > ? ORDER BY sequence LIMIT ?',
        cursor,
        limit,
      );
      const reached = rows.at(-1)?.sequence ?? cursor;
      const last = this.db.number('SELECT coalesce(max(sequence), 0) FROM entries');
      return { entries: rows.map(bodyOf), cursor: reached, done: reached >= last };
    });
  }

  private append(log: string, after: Head, entry: Uint8Array): Head | undefined {
    const [head = EMPTY_LOG] = this.db.all<Head>(
      'SELECT position, sequence FROM entries WHERE log = ? ORDER BY position DESC LIMIT 1',
      log,
    );
    if (head.position !== after.position || head.sequence !== after.sequence) return undefined;

    const position = head.position + 1;
    const { lastInsertRowid } = this.db.run(
      'INSERT INTO entries (log, position, body) VALUES (?, ?, ?)',
      log,
      position,
      entry,
    );
    return { position, sequence: Number(lastInsertRowid) };
  }
}

function bodyOf({ body }: Row): Uint8Array {
  return new Uint8Array(body);
}
