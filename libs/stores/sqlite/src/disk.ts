import { randomBytes } from 'node:crypto';
import { rmSync, statfsSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { bytesForStarts, MOST_RESERVED_BYTES, type StoreLimit } from '@pawl/ports';
import { isDiskFault, STORE, type Connection } from './connection.ts';

const MIB = 1024 * 1024;
/** The write-ahead log is copied into the file at about this size. */
const LOG_BYTES = 4 * MIB;
/** Enough to copy a log of the usual size into the file, and so to use the log again. */
const BALLAST_BYTES = 2 * LOG_BYTES;
/** On a small disk, each of the two takes at most this much of it. */
const SHARE_OF_DISK = 1 / 4;

/** What a store's file holds, of what it could. Other files on the disk are no part of either. */
export function diskLimit(file: string): StoreLimit {
  const { bavail, blocks, bsize } = statfsSync(dirname(file));
  const [fileBytes, logBytes] = [sizeOf(file), sizeOf(`${file}-wal`)];
  // The log is written again from its start once it has been copied, so its room is set aside and not counted as used.
  const forLog = Math.max(Math.min(LOG_BYTES, blocks * bsize * SHARE_OF_DISK) - logBytes, 0);
  const limitBytes = fileBytes + Math.max(bavail * bsize - forLog, 0);
  return { name: 'disk', usedBytes: fileBytes, limitBytes, holdsInputs: true };
}

/**
 * The disk under a store. Even deleting rows needs room, for the log. So on a disk that may fill up, a ballast file
 * holds some back, which only a write that frees room gets.
 */
export class Disk {
  private readonly ballast: string;

  constructor(private readonly db: Connection) {
    this.ballast = `${db.file}-ballast`;
    this.measure();
  }

  /** Also lays the ballast, if the disk is near enough to being full and has room for it. */
  measure(): StoreLimit[] {
    if (this.db.file === ':memory:') return [];
    const left = bytesForStarts(diskLimit(this.db.file));
    if (left < MOST_RESERVED_BYTES) this.layBallast();
    // Near the limit, the pages that are only in the log count too, and `pawl doctor` can see them only in the file.
    if (left < BALLAST_BYTES) this.checkpoint('PASSIVE');
    const limit = diskLimit(this.db.file);
    const pragma = (name: string): number => this.db.number(`PRAGMA ${STORE}.${name}`);
    return [
      { ...limit, usedBytes: Math.max(limit.usedBytes - pragma('freelist_count') * pragma('page_size'), 0) },
    ];
  }

  /** Lends the ballast's room to a write. No other can come between, since all of this is synchronous. */
  withBallast<T>(write: () => T): T {
    rmSync(this.ballast, { force: true });
    this.checkpoint('TRUNCATE');
    try {
      return write();
    } finally {
      this.checkpoint('TRUNCATE');
      this.layBallast();
    }
  }

  /** Takes what room there is, up to the ballast's size. */
  private layBallast(): void {
    try {
      const { bavail, blocks, bsize } = statfsSync(dirname(this.ballast));
      const lacking = Math.min(BALLAST_BYTES, blocks * bsize * SHARE_OF_DISK) - sizeOf(this.ballast);
      const bytes = Math.floor(Math.min(lacking, bavail * bsize));
      // Random bytes, because a file system that compresses would give zeros no room.
      if (bytes > 0) writeFileSync(this.ballast, randomBytes(bytes), { flag: 'a', mode: 0o600 });
    } catch {
      // The disk is full or failing, which the next write reports. What was written of the ballast counts.
    }
  }

  /** Copies the log into the file, if there is room. `TRUNCATE` also gives the log's own room back. */
  private checkpoint(mode: 'PASSIVE' | 'TRUNCATE'): void {
    try {
      this.db.exec(`PRAGMA ${STORE}.wal_checkpoint(${mode})`);
    } catch (error) {
      if (!isDiskFault(error)) throw error;
    }
  }
}

function sizeOf(file: string): number {
  return statSync(file, { throwIfNoEntry: false })?.size ?? 0;
}
