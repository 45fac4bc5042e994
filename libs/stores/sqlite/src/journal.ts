import { EMPTY_LOG, ownerOf, RETENTION_LOG, type Dispatch, type Head, type BrokerJournal } from '@pawl/ports';
import { LRUCache } from 'lru-cache';
import { promised, STORE, type Connection } from './connection.ts';
import type { Dispatcher } from './dispatcher.ts';
import { Scrubber } from './scrub.ts';
import type { Writer } from './writer.ts';

interface Row {
  readonly body: ArrayBuffer;
}

const PAGE = 200;
const CACHED_HEADS = 10_000;
const FREES_ROOM = { freesRoom: true };

/** A log's entries have the positions from 1. Its notice, if it has one, has position 0. */
export class SqliteJournal implements BrokerJournal {
  /** No other process can open the file, so these are always current. */
  private readonly heads = new LRUCache<string, Head>({ max: CACHED_HEADS });
  private readonly scrubber: Scrubber;

  constructor(
    private readonly db: Connection,
    private readonly writer: Writer,
    private readonly dispatcher: Dispatcher,
  ) {
    this.scrubber = new Scrubber(db, writer);
    db.onRollback(() => this.heads.clear());
  }

  read(
    log: string,
    after: Head,
    suffices?: (entry: Uint8Array) => boolean,
  ): ReturnType<BrokerJournal['read']> {
    return promised(() => {
      const head = this.headOf(log);
      if (head.sequence === after.sequence) return { entries: [], head, restarted: false };
      const lost =
        after.position > 0 &&
        this.db.all('SELECT 1 FROM entries WHERE sequence = ? AND log = ?', after.sequence, log).length === 0;
      const entries: Uint8Array[] = [];
      for (const entry of this.backwards(log, head.position, lost ? 0 : after.position)) {
        entries.push(entry);
        if (suffices?.(entry)) break;
      }
      return { entries: entries.reverse(), head, restarted: lost && entries.length === head.position };
    });
  }

  readFirst(log: string, count: number): Promise<Uint8Array[] | undefined> {
    return promised(() => {
      if (this.headOf(log).position <= 2 * count) return undefined;
      const rows = this.db.all<Row>(
        'SELECT body FROM entries WHERE log = ? AND position BETWEEN 1 AND ? ORDER BY position',
        log,
        count,
      );
      return rows.length === count ? rows.map(bodyOf) : undefined;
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
        const { position, sequence } = this.headOf(log);
        if (position !== after.position || sequence !== after.sequence) return undefined;
        const head = this.insert(log, position + 1, entry);
        this.dispatcher.record(dispatches);
        return head;
      },
      { onCommit: (head) => head && this.dispatcher.announce(dispatches), freesRoom: log === RETENTION_LOG },
    );
  }

  follow(cursor: number, limit: number): ReturnType<BrokerJournal['follow']> {
    return promised(() => {
      const rows = this.db.all<Row & { log: string; sequence: number }>(
        'SELECT log, sequence, body FROM entries WHERE sequence > ? ORDER BY sequence LIMIT ?',
        cursor,
        limit,
      );
      const entries = rows.map((row) => ({ log: row.log, sequence: row.sequence, entry: bodyOf(row) }));
      const reached = rows.at(-1)?.sequence ?? cursor;
      const last = this.db.number('SELECT coalesce(max(sequence), 0) FROM entries');
      return { entries, cursor: reached, done: reached >= last };
    });
  }

  lookUp(sequence: number): ReturnType<BrokerJournal['lookUp']> {
    return promised(() => {
      const [row] = this.db.all<Row>('SELECT body FROM entries WHERE sequence = ?', sequence);
      if (row) return { reached: true, entry: bodyOf(row) };
      const last = this.db.number(
        `SELECT coalesce(max(seq), 0) FROM ${STORE}.sqlite_sequence WHERE name = 'entries'`,
      );
      return { reached: sequence <= last };
    });
  }

  retire(log: string, head: Head, notice: Uint8Array): Promise<boolean> {
    return this.writer.write(() => {
      if (this.headOf(log).sequence !== head.sequence) return false;
      this.deleteBlobs(log, Number.MAX_SAFE_INTEGER);
      this.db.run('DELETE FROM entries WHERE log = ?', log);
      this.insert(log, 0, notice);
      return true;
    }, FREES_ROOM);
  }

  /** Retiring has deleted the rows already. This gives their pages back to the file system. */
  erase(): Promise<void> {
    return this.writer.write(() => this.db.exec(`PRAGMA ${STORE}.incremental_vacuum`), FREES_ROOM);
  }

  scrub(signal: AbortSignal, options?: { inBackground?: boolean }): Promise<void> {
    return this.scrubber.scrub(signal, options);
  }

  async trim(log: string, sequence: number, blobMark: number): Promise<void> {
    await this.writer.write(() => {
      const position = '(SELECT position FROM entries WHERE sequence = ?)';
      this.db.run(
        `DELETE FROM entries WHERE log = ? AND position > 0 AND position < ${position}`,
        log,
        sequence,
      );
      this.deleteBlobs(log, blobMark);
    }, FREES_ROOM);
  }

  async forget(sequence: number): Promise<void> {
    await this.writer.write(() => {
      const sql = 'DELETE FROM entries WHERE sequence = ? RETURNING log';
      for (const { log } of this.db.all<{ log: string }>(sql, sequence)) this.heads.delete(log);
    }, FREES_ROOM);
  }

  /** A log's entries from position `last` down to the one above `floor`, or as many as are left. */
  private *backwards(log: string, last: number, floor: number): Generator<Uint8Array> {
    for (let top = last; top > floor; top -= PAGE) {
      const rows = this.db.all<Row>(
        'SELECT body FROM entries WHERE log = ? AND position <= ? AND position > ? ORDER BY position DESC',
        log,
        top,
        Math.max(top - PAGE, floor),
      );
      yield* rows.map(bodyOf);
      if (rows.length < PAGE) return;
    }
  }

  private deleteBlobs(log: string, mark: number): void {
    const owner = ownerOf(log);
    // The slash is the character after the dot.
    this.db.run('DELETE FROM blobs WHERE key > ? AND key < ? AND id <= ?', `${owner}.`, `${owner}/`, mark);
  }

  private headOf(log: string): Head {
    this.db.assertOpen();
    const cached = this.heads.get(log);
    if (cached) return cached;
    const [head = EMPTY_LOG] = this.db.all<Head>(
      'SELECT position, sequence FROM entries WHERE log = ? ORDER BY position DESC LIMIT 1',
      log,
    );
    this.heads.set(log, head);
    return head;
  }

  private insert(log: string, position: number, body: Uint8Array): Head {
    const sql = 'INSERT INTO entries (log, position, body) VALUES (?, ?, ?)';
    const head = { position, sequence: Number(this.db.run(sql, log, position, body).lastInsertRowid) };
    this.heads.set(log, head);
    return head;
  }
}

function bodyOf({ body }: Row): Uint8Array {
  return new Uint8Array(body);
}
