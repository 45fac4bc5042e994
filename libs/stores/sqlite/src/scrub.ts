import { setTimeout } from 'node:timers/promises';
import pLimit from 'p-limit';
import { STORE, type Connection } from './connection.ts';
import { checkpoint } from './open-file.ts';
import type { Writer } from './writer.ts';

// The layout of pages is that of https://sqlite.org/fileformat2.html, which never changes.

/** A pointer map has this many bytes for each page that follows it, and the first says what that page is. */
const MAP_ENTRY_BYTES = 5;
const FIRST_MAP = 2;
const BTREE_KINDS = [1, 5];
/** In the first byte of a b-tree page. */
const PAGE_TYPES = [2, 5, 10, 13];
const IS_LEAF = 0x08;
/** The byte of the file's header that says how many bytes at the end of each page are set aside. */
const RESERVED_BYTES_AT = 20;
/** SQLite locks this byte of the file, and leaves its page unused. */
const LOCK_BYTE = 2 ** 30;

/** Other work waits while these are read. */
const PAGES_AT_ONCE = 256;
/** In the background, it rests this many times as long as it has worked. */
const RESTS = 20;

/**
 * Removes the last traces of deleted rows. `secure_delete` zeroes a row where it is, but when SQLite rebalances a
 * b-tree it can leave a copy of a row in the unused middle of the page that the row has left. `VACUUM` would remove
 * those too, but holds up the process, and the whole file in memory.
 *
 * Pages are read and written through SQLite, within one transaction, so locking, the write-ahead log and recovery
 * from a crash are its own. Only bytes that the format gives no meaning are changed.
 */
export class Scrubber {
  private readonly oneAtATime = pLimit(1);
  private asked = 0;
  private answered = 0;

  constructor(
    private readonly db: Connection,
    private readonly writer: Writer,
  ) {}

  /** Those who ask while a pass is under way share the next one. */
  async scrub(signal: AbortSignal, { inBackground = false } = {}): Promise<void> {
    if (inBackground) return this.pass(signal, RESTS);
    const ticket = ++this.asked;
    await this.oneAtATime(async () => {
      if (this.answered >= ticket) return;
      const covered = this.asked;
      await this.pass(signal, 0);
      this.answered = covered;
    });
  }

  /** It goes from the last page to the first, because a file that shrinks moves its pages that way. */
  private async pass(signal: AbortSignal, rests: number): Promise<void> {
    this.checkpoint();
    if (this.db.number(`PRAGMA ${STORE}.auto_vacuum`) === 0) {
      this.rebuild();
      return;
    }
    for (let last = this.db.number(`PRAGMA ${STORE}.page_count`); last > FIRST_MAP; last -= PAGES_AT_ONCE) {
      signal.throwIfAborted();
      const workedMs = await this.writer.write(() => {
        const began = performance.now();
        this.scrubPages(last - PAGES_AT_ONCE + 1, last);
        return performance.now() - began;
      });
      if (rests > 0) await setTimeout(workedMs * rests, undefined, { signal }).catch(() => undefined);
    }
    this.checkpoint();
  }

  /** Only a file that can shrink has pointer maps. Pawl makes no other, but one that was loaded from a dump becomes one here. */
  private rebuild(): void {
    this.db.exec(`PRAGMA ${STORE}.auto_vacuum = INCREMENTAL; VACUUM ${STORE}`);
    this.checkpoint();
  }

  private checkpoint(): void {
    // An acknowledgement may still be waiting for a group to join, and its job with it.
    this.writer.drain();
    checkpoint(this.db);
  }

  private scrubPages(first: number, last: number): void {
    const pageBytes = this.db.number(`PRAGMA ${STORE}.page_size`);
    const usableBytes = pageBytes - this.read(1).readUInt8(RESERVED_BYTES_AT);
    const end = Math.min(last, this.db.number(`PRAGMA ${STORE}.page_count`));
    let map: { number: number; bytes: Buffer } | undefined;
    for (let number = Math.max(first, FIRST_MAP); number <= end; number++) {
      const mapNumber = mapOf(number, pageBytes, usableBytes);
      if (number <= mapNumber || number === lockPageOf(pageBytes)) continue;
      if (map?.number !== mapNumber) map = { number: mapNumber, bytes: this.read(mapNumber) };
      if (!BTREE_KINDS.includes(map.bytes.readUInt8((number - mapNumber - 1) * MAP_ENTRY_BYTES))) continue;
      const page = this.read(number);
      if (!PAGE_TYPES.includes(page.readUInt8(0)))
        throw new Error(`${this.db.file} is damaged: page ${number} is not what its pointer map says.`);
      if (zeroUnusedBytes(page))
        this.db.run('UPDATE sqlite_dbpage SET data = ? WHERE schema = ? AND pgno = ?', page, STORE, number);
    }
  }

  private read(number: number): Buffer {
    const sql = 'SELECT data FROM sqlite_dbpage WHERE schema = ? AND pgno = ?';
    const [row] = this.db.all<{ data: ArrayBuffer }>(sql, STORE, number);
    if (!row) throw new Error(`${this.db.file} has no page ${number}.`);
    return Buffer.from(row.data);
  }
}

function lockPageOf(pageBytes: number): number {
  return LOCK_BYTE / pageBytes + 1;
}

/** The page of the pointer map that describes this one. */
function mapOf(number: number, pageBytes: number, usableBytes: number): number {
  const span = Math.floor(usableBytes / MAP_ENTRY_BYTES) + 1;
  const map = number - ((number - FIRST_MAP) % span);
  return map === lockPageOf(pageBytes) ? map + 1 : map;
}

/** Zeroes the gap between a b-tree page's cell pointers and its cells, and its free blocks. False if they were zero. */
function zeroUnusedBytes(page: Buffer): boolean {
  const headerBytes = page.readUInt8(0) & IS_LEAF ? 8 : 12;
  const unused = [page.subarray(headerBytes + 2 * page.readUInt16BE(3), page.readUInt16BE(5) || page.length)];
  // A free block begins with the offset of the next one, which is always greater, and its own size.
  for (let at = page.readUInt16BE(1), before = 0; at > before; before = at, at = page.readUInt16BE(at))
    unused.push(page.subarray(at + 4, at + page.readUInt16BE(at + 2)));

  const dirty = unused.filter((bytes) => bytes.some(Boolean));
  for (const bytes of dirty) bytes.fill(0);
  return dirty.length > 0;
}
