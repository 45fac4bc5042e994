import type { Link } from './link/link.ts';
import { say } from './terminal/output.ts';
import { commandFor } from './terminal/text.ts';

/** After a change that lets a run go on: says so if no process is left to carry it. */
export async function sayIfStranded(link: Link, runId: string): Promise<void> {
  if (!(await link.isAlone())) return;
  const root = await link.use(async ({ runs }) => runs.get((await runs.get(runId)).rootId ?? runId));
  if (root.endedAt !== undefined) return;
  say(
    `Nothing is running here, so the run goes on only when something is: ${commandFor('runs watch', root.id)}`,
    'yellow',
  );
}
