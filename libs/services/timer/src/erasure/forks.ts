import { PawlError, type Entry, type KernelEvent } from '@pawl/kernel';
import { currentIndex, listedRuns, type Core, type RunToErase } from '@pawl/runtime';
import { ErasedRuns } from './erased-runs.ts';

/** A run that a fork has copied from, and a time at which that run had this id. */
interface Source {
  readonly id: string;
  readonly at: number;
}

/** The forks that hold a copy of one of these erased runs, or of a descendant of one. */
export async function forksOf(
  core: Pick<Core, 'runs' | 'index' | 'indexer'>,
  runs: readonly RunToErase[],
): Promise<RunToErase[]> {
  if (runs.length === 0) return [];
  const erased = new ErasedRuns(core, runs);
  const isAnyErased = async (sources: readonly Source[]): Promise<boolean> => {
    for (const { id, at } of sources)
      if (!erased.cameAfter(id, at) && (await erased.isMeantBy(id, at))) return true;
    return false;
  };

  const since = runs.reduce((oldest, { createdAt }) => Math.min(oldest, createdAt), Infinity);
  const found: RunToErase[] = [];
  for await (const { id, forkedFrom, ...listed } of listedRuns(await currentIndex(core), {
    fork: true,
    since,
  })) {
    if (!forkedFrom) continue;
    const createdAt = Date.parse(listed.createdAt);
    const sources = [{ id: forkedFrom.runId, at: createdAt }, ...sourcesIn(await readableEntries(core, id))];
    if (await isAnyErased(sources)) found.push({ id, createdAt });
  }
  return found;
}

/** The copied entries name the sources of a fork's source, which may itself have expired. */
function sourcesIn(entries: readonly Entry[]): Source[] {
  return entries.flatMap(({ events, at }) =>
    (events as KernelEvent[]).flatMap(({ type, data }) => {
      if (type !== 'run.started' && type !== 'run.forked') return [];
      const { id, fork } = data.start;
      return [{ id, at }, ...(fork ? [{ id: fork.runId, at }] : [])];
    }),
  );
}

/** One damaged fork must not hold up the erasure of every older run. */
function readableEntries({ runs }: Pick<Core, 'runs'>, id: string): Promise<Entry[]> {
  return runs.entries(id).catch((error: unknown) => {
    if (error instanceof PawlError) throw error;
    return [];
  });
}
