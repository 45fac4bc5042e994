import { messageOf, PawlError } from '@pawl/kernel';
import { Database } from '@pawl/postgres';
import pg from 'pg';
import { RUNNER_CONNECTION, QUEUE } from './names.ts';

export interface Survey {
  /** PostgreSQL's version. Absent if the server has no such database. */
  readonly version?: string;
  /** How many processes execute the runs' workflows now. */
  readonly runners: number;
  /** Of the DBOS application that the runs belong to. Both are absent until one has been launched. */
  readonly dbosSchema?: string;
  readonly application?: string;
}

const NO_SUCH_DATABASE = '3D000';

/** Looks at the database of `PAWL_DBOS_URL`, and changes nothing. */
export async function surveyDatabase(url: string): Promise<Survey> {
  const database = new Database(url);
  try {
    const [server] = await database.query<Survey>(
      `SELECT current_setting('server_version') AS version, count(*)::int AS runners
       FROM pg_stat_activity WHERE datname = current_database() AND application_name = $1`,
      RUNNER_CONNECTION,
    );
    return { runners: 0, ...server, ...(await applicationIn(database)) };
  } catch (error) {
    if (error instanceof pg.DatabaseError && error.code === NO_SUCH_DATABASE) return { runners: 0 };
    return throwUnusable(error);
  } finally {
    await database.close();
  }
}

export function throwUnusable(cause: unknown): never {
  const reason = messageOf(cause).replace(/\.*$/, '.');
  throw new PawlError('UNAVAILABLE', `Cannot use the database at PAWL_DBOS_URL. ${reason}`, { cause });
}

async function applicationIn(database: Database): Promise<Partial<Survey>> {
  if (!(await database.hasTable('pawl.host'))) return {};
  const [host] = await database.query<{ name: string }>('SELECT dbos_schema AS name FROM pawl.host');
  if (!host) return {};
  const [queue] = await database.query<{ application: string | null }>(
    `SELECT application_name AS application FROM ${pg.escapeIdentifier(host.name)}.queues WHERE name = $1`,
    QUEUE,
  );
  return { dbosSchema: host.name, application: queue?.application ?? undefined };
}
