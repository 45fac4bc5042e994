import { messageOf } from '@pawl/kernel';
import { Unavailable } from '@pawl/ports';
import Database from 'libsql';

export type Value = string | number | Uint8Array | null;

/** The name under which the file is attached. Only pragmas and `CREATE` need to give it. */
export const STORE = 'store';

/**
 * One SQLite connection, with its statements prepared once. Blobs come back as `ArrayBuffer`.
 *
 * libsql keeps a closed connection, and so its lock, until every statement has been garbage collected.
 * The file is therefore attached to an empty connection: detaching closes it there and then.
 */
export class Connection {
  private readonly database = new Database(':memory:');
  private readonly statements = new Map<string, Database.Statement>();
  private readonly rollbackListeners: (() => void)[] = [];

  constructor(readonly file: string) {
    // The lock is the operating system's, so it ends with the process.
    this.exec('PRAGMA locking_mode = EXCLUSIVE');
    this.run(`ATTACH ? AS ${STORE}`, file);
  }

  exec(sql: string): void {
    this.assertOpen();
    this.database.exec(sql);
  }

  run(sql: string, ...values: Value[]): Database.RunResult {
    return this.prepared(sql).run(values);
  }

  /** For single rows too: once libsql's `get` has failed, its statement repeats that failure for ever. */
  all<Row>(sql: string, ...values: Value[]): Row[] {
    return this.prepared(sql).all(values) as Row[];
  }

  /** The first column of the first row of a query that always gives a number. */
  number(sql: string, ...values: Value[]): number {
    const [row = {}] = this.all<object>(sql, ...values);
    return Number(Object.values(row)[0]);
  }

  transaction(work: () => void): void {
    this.exec('BEGIN IMMEDIATE');
    try {
      work();
      this.exec('COMMIT');
    } catch (error) {
      for (const listener of this.rollbackListeners) listener();
      // Some failures, such as a full disk, roll back by themselves.
      if (this.database.inTransaction) this.exec('ROLLBACK');
      throw error;
    }
  }

  /** For a cache of rows, which must forget what a failed transaction wrote. */
  onRollback(listener: () => void): void {
    this.rollbackListeners.push(listener);
  }

  get isOpen(): boolean {
    return this.database.open;
  }

  assertOpen(): void {
    if (!this.isOpen) throw new Unavailable(`The store ${this.file} has been closed.`);
  }

  close(): void {
    this.exec(`DETACH ${STORE}`);
    this.statements.clear();
    this.database.close();
  }

  private prepared(sql: string): Database.Statement {
    this.assertOpen();
    const statement = this.statements.get(sql) ?? this.database.prepare(sql);
    this.statements.set(sql, statement);
    return statement;
  }
}

/** Gives a synchronous read the form that the ports ask for, in which a failure is a rejection. */
export function promised<Result>(read: () => Result): Promise<Result> {
  return new Promise<Result>((resolve) => resolve(read())).catch((error: unknown) => {
    throw asOutage(error);
  });
}

const DISK_FAULT = /^SQLITE_(FULL|IOERR|READONLY|CANTOPEN)/;

export function isFull(error: unknown): boolean {
  return codeOf(error) === 'SQLITE_FULL';
}

/** Whether the disk was at fault and not the statement, so that the same one may work later. */
export function isDiskFault(error: unknown): boolean {
  return DISK_FAULT.test(codeOf(error));
}

/** Gives `Unavailable` for a fault of the disk, and any other error as it is. */
export function asOutage(error: unknown): unknown {
  if (!isDiskFault(error)) return error;
  return new Unavailable(`The store cannot use its disk: ${messageOf(error)}.`, { cause: error });
}

function codeOf(error: unknown): string {
  return error instanceof Error && 'code' in error ? String(error.code) : '';
}
