import { startPostgres } from '@pawl/servers';
import pg from 'pg';

let server;

/** The URL of an empty database. The test files of one process share a server, which ends with the process. */
export async function newDatabase(): Promise<string> {
  return (await (server ??= startPostgres())).createDatabase();
}

export async function connect(url) {
  const client = new pg.Client(url);
  await client.connect();
  return client;
}

export async function rows(url, sql, ...values) {
  const client = await connect(url);
  try {
    return (await client.query(sql, values)).rows;
  } finally {
    await client.end();
  }
}

/** The calls among the steps that DBOS has recorded for a run, in their order. */
export async function callSteps(url, runId) {
  const sql = `SELECT function_name AS name, output FROM dbos.operation_outputs
    WHERE workflow_uuid = $1 AND function_name ~ '^(model|tool)[.]' ORDER BY function_id`;
  return rows(url, sql, `pawl:${runId}`);
}
