import { messageOf, PawlError } from '@pawl/kernel';
import { Unavailable } from '@pawl/ports';
import pg from 'pg';
import { MIGRATIONS } from './schema.ts';

const CONNECT_MS = 5000;

/** The classes of SQLSTATE that pass: connections, a schema that DBOS has yet to make, rollbacks, resources, shutdowns. */
const PASSING = /^(08|3F|40|53|57)/;

export interface Address {
  readonly url: string;
  /** Where DBOS keeps its tables. */
  readonly dbosSchema?: string;
}

/** The database that DBOS uses, through connections of Pawl's own. No statement spans a wait. */
export class Database {
  /** DBOS's schema, quoted for SQL. */
  readonly dbos: string;
  private readonly dbosSchema: string;
  private readonly options: pg.ClientConfig;
  private readonly pool: pg.Pool;
  private readonly names = new Map<string, string>();

  constructor({ url, dbosSchema = 'dbos' }: Address) {
    this.dbosSchema = dbosSchema;
    this.dbos = pg.escapeIdentifier(dbosSchema);
    this.options = { connectionString: url, connectionTimeoutMillis: CONNECT_MS, keepAlive: true };
    this.pool = new pg.Pool(this.options);
    // The pool drops an idle connection that breaks, and the next query reports the outage.
    this.pool.on('error', () => undefined);
  }

  /** Creates Pawl's tables, unless they are there: then it needs no right to. */
  async prepare(): Promise<void> {
    for (const { table, sql } of MIGRATIONS)
      if (!(await this.has(table))) await translated(this.pool.query(sql));
  }

  /** Tells other processes where the runs' workflows are. With two such places, a run would have two workflows. */
  async claim(): Promise<void> {
    const [host] = await this.query<{ name: string }>(
      'INSERT INTO pawl.host (dbos_schema) VALUES ($1) ON CONFLICT (one) DO UPDATE SET one = true RETURNING dbos_schema AS name',
      this.dbosSchema,
    );
    if (!host || host.name === this.dbosSchema) return;
    throw new PawlError(
      'INVALID_CONFIG',
      `The runs in this database belong to the DBOS of the schema "${host.name}", not "${this.dbosSchema}". Use that schema, or another database.`,
    );
  }

  async has(table: string): Promise<boolean> {
    return (await this.query('SELECT 1 WHERE to_regclass($1) IS NOT NULL', table)).length > 0;
  }

  /** Each connection prepares a statement once. Throws `Unavailable` in an outage. */
  async query<Row extends object>(text: string, ...values: unknown[]): Promise<Row[]> {
    const name = this.names.get(text) ?? `pawl${this.names.size}`;
    this.names.set(text, name);
    return (await translated(this.pool.query<Row>({ name, text, values }))).rows;
  }

  /** A connection outside the pool, for what lasts as long as a session. It is not yet connected. */
  session(): pg.Client {
    return new pg.Client(this.options);
  }

  close(): Promise<void> {
    return this.pool.end();
  }
}

/** DBOS would create it too, but says so on stdout. */
export async function createDatabase(url: string): Promise<void> {
  const name = new pg.Client(url).database ?? '';
  const server = new Database({ url: Object.assign(new URL(url), { pathname: '/postgres' }).href });
  try {
    await server.query(`CREATE DATABASE ${pg.escapeIdentifier(name)}`);
  } catch (error) {
    // Another process may have come first.
    if ((await server.query('SELECT 1 FROM pg_database WHERE datname = $1', name)).length === 0) throw error;
  } finally {
    await server.close();
  }
}

async function translated<T>(result: Promise<T>): Promise<T> {
  try {
    return await result;
  } catch (error) {
    if (error instanceof pg.DatabaseError && !PASSING.test(error.code ?? '')) throw error;
    throw new Unavailable(`PostgreSQL is not available: ${messageOf(error)}.`, { cause: error });
  }
}
