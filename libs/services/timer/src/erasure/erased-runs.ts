import type { Core, RunToErase } from '@pawl/runtime';

/** Tells whether a mention of a run's id is about a run that has been erased, or about a descendant of one. */
export class ErasedRuns {
  private readonly createdAts = new Map<string, number>();

  constructor(
    private readonly core: Pick<Core, 'runs'>,
    runs: readonly RunToErase[],
  ) {
    for (const { id, createdAt } of runs)
      this.createdAts.set(id, Math.min(createdAt, this.createdAts.get(id) ?? Infinity));
  }

  /** False if a new run had taken the id by the time of the mention. */
  async isMeantBy(runId: string, at: number): Promise<boolean> {
    const rootId = rootIdOf(runId);
    return this.createdAts.has(rootId) && at < ((await this.core.runs.load(rootId))?.createdAt ?? Infinity);
  }

  /** Whether a mention is older than the erased run, and so about an earlier run with its id. */
  cameAfter(runId: string, at: number): boolean {
    return at < (this.createdAts.get(rootIdOf(runId)) ?? Infinity);
  }
}

export function rootIdOf(runId: string): string {
  return runId.replace(/~.*/s, '');
}
