import { childId, type Run, type Start } from '@pawl/kernel';

/** The runs above a run that still exist, the root first. A child's id begins with its parent's. */
export async function ancestorsOf(
  runs: { load(id: string): Promise<Run | undefined> },
  { id, parent }: Pick<Start, 'id' | 'parent'>,
): Promise<Run[]> {
  if (!parent) return [];
  const ids = [...id.matchAll(/~/g)].map(({ index }) => id.slice(0, index));
  return (await Promise.all(ids.map((each) => runs.load(each)))).filter((run) => run !== undefined);
}

/** Whether an ancestor has ended, or has withdrawn the branch that a run is on. The run's cancel is then on its way. */
export function isCutOff(id: string, ancestors: readonly Run[]): boolean {
  return ancestors.some(
    ({ start, end, abandoned }) =>
      end !== undefined ||
      abandoned.some(
        (effect) => effect.kind === 'child' && `${id}~`.startsWith(`${childId(start.id, effect.id)}~`),
      ),
  );
}
