import { childId, type Run } from '@pawl/kernel';

/** A run, then the descendants that it still waits for. */
export async function liveTree(
  runs: { load(id: string): Promise<Run | undefined> },
  id: string,
): Promise<Run[]> {
  const run = await runs.load(id);
  if (!run) return [];
  const children = run.pending.filter(({ kind }) => kind === 'child');
  const below = await Promise.all(children.map((child) => liveTree(runs, childId(id, child.id))));
  return [run, ...below.flat()];
}
