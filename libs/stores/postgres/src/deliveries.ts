import type { Database } from './database.ts';

/** The count only has to outlast a process, so the commit does not wait for the disk. */
const COUNT_DELIVERY = `
  INSERT INTO pawl.deliveries AS known VALUES ($1, 1)
  ON CONFLICT (attempt) DO UPDATE SET count = known.count + 1
  RETURNING count, set_config('synchronous_commit', 'off', true)`;

/**
 * Notes that a process is about to make an attempt at a call, and gives how many have, this one included.
 * DBOS records nothing of a step that did not end, so it cannot tell a call that keeps ending its process.
 */
export async function countDelivery(database: Database, attemptKey: string): Promise<number> {
  const [row] = await database.query<{ count: number }>(COUNT_DELIVERY, attemptKey);
  return row?.count ?? 1;
}
