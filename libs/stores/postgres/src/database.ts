import { messageOf } from '@pawl/kernel';
import { Unavailable } from '@pawl/ports';
import pg from 'pg';
import { MIGRATIONS } from './schema.ts';

const CONNECT_MS = 5000;

/**
 * The classes of SQLSTATE that count as an outage: a broken connection, a schema that DBOS has yet to create,
 * a rollback, a lack of resources, and a shutdown.
 */
const TRANSIENT = /^(08|3F|40|53|57)/;

/** A pool of connections to one database. Each query is a transaction of its own, so none is held during a wait. */
export class Database {
  private readonly options: pg.ClientConfig;
  private readonly pool: pg.Pool;
  private readonly statementNames = new Map<string, string>();

  constructor(url: string) {
    this.options = { connectionString: url, connectionTimeoutMillis: CONNECT_MS, keepAlive: true };
    this.pool = new pg.Pool(this.options);
    // The pool drops an idle connection that breaks, and the next query reports the outage.
    this.pool.on('error', () => undefined);
  }

  /** Creates the tables that are missing. If none is, the database's user needs no right to create any. */
  async migrate(): Promise<void> {
    for (const { table, sql } of MIGRATIONS)
      if (!(await this.hasTable(table))) await translateOutage(this.pool.query(sql));
  }

  async hasTable(table: string): Promise<boolean> {
    return (await this.query('SELECT 1 WHERE to_regclass($1) IS NOT NULL', table)).length > 0;
  }

  /** Each connection prepares a statement once. Throws `Unavailable` in an outage. */
  async query<Row extends object>(text: string, ...values: unknown[]): Promise<Row[]> {
    const name = this.statementNames.get(text) ?? `pawl${this.statementNames.size}`;
    this.statementNames.set(text, name);
    return (await translateOutage(this.pool.query<Row>({ name, text, values }))).rows;
  }

  /** A connection outside the pool, for a lock or a subscription. The caller connects it and ends it. */
  newClient(): pg.Client {
    return new pg.Client(this.options);
  }

  close(): Promise<void> {
    return this.pool.end();
  }
}

/** Creates the database that the URL names. DBOS would do so at its launch, but prints a message to stdout then. */
export async function createDatabase(url: string): Promise<void> {
  const name = new pg.Client(url).database ?? '';
  const server = new Database(Object.assign(new URL(url), { pathname: '/postgres' }).href);
  try {
    await server.query(`CREATE DATABASE ${pg.escapeIdentifier(name)}`);
  } catch (error) {
    // Another process may have come first.
    if ((await server.query('SELECT 1 FROM pg_database WHERE datname = $1', name)).length === 0) throw error;
  } finally {
    await server.close();
  }
}

async function translateOutage<T>(result: Promise<T>): Promise<T> {
  try {
    return await result;
  } catch (error) {
    if (error instanceof pg.DatabaseError && !TRANSIENT.test(error.code ?? '')) throw error;
    throw new Unavailable(`PostgreSQL is not available: ${messageOf(error)}.`, { cause: error });
  }
}
