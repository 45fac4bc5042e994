import type { Failure } from '@pawl/kernel';

/** Bounds on the children that a run starts and does not wait for. */
const MOST_RUNNING = 16;
const MOST_PER_MINUTE = 60;

/** The times of the spawns that still count against the rate, with this one. */
export function spawnedAt(earlier: readonly number[], at: number): number[] {
  return [...earlier.slice(1 - MOST_PER_MINUTE), at];
}

export function spawnRefusal(running: number, earlier: readonly number[], at: number): Failure | undefined {
  if (running >= MOST_RUNNING) {
    return {
      code: 'SPAWN_LIMIT',
      message: `${MOST_RUNNING} spawned children are running. Wait for one to end.`,
    };
  }
  if (earlier.filter((time) => time > at - 60_000).length >= MOST_PER_MINUTE) {
    return { code: 'SPAWN_LIMIT', message: `${MOST_PER_MINUTE} children were spawned within a minute.` };
  }
  return undefined;
}
