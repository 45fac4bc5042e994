import { startPostgres } from '@pawl/servers';

let server;

/** The URL of an empty database. The test files of one process share a server, which ends with the process. */
export async function newDatabase(): Promise<string> {
  return (await (server ??= startPostgres())).createDatabase();
}
