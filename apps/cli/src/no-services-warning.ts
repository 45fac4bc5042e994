import type { Connection } from './connection/connection.ts';
import { say } from './terminal/output.ts';
import { commandFor } from './terminal/text.ts';

/** Call this after a change that lets a run go on. It warns if no process is left to run it. */
export async function warnIfNoServices(connection: Connection, runId: string): Promise<void> {
  if (!(await connection.isOnlyProcess())) return;
  const root = await connection.use(async ({ runs }) => runs.get((await runs.get(runId)).rootId ?? runId));
  if (root.endedAt !== undefined) return;
  say(
    `Nothing is running here, so the run goes on only when something is: ${commandFor('runs watch', root.id)}`,
    'yellow',
  );
}
