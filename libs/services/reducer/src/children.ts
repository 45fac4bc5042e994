import { findPending, isAgentRun, type Parent, type Pending, type Run, type Start } from '@pawl/kernel';
import { ancestorsOf, isCutOff, type BaseCore } from '@pawl/runtime';
import type { Forks } from './forks.ts';
import type { Starts } from './starts.ts';

const MAX_DESCENDANTS = 10_000;

/** Starts child runs, as long as their parents wait for them. */
export class Children {
  constructor(
    private readonly core: Pick<BaseCore, 'runs' | 'settings'>,
    private readonly forks: Forks,
    private readonly starts: Starts,
  ) {}

  /**
   * A parent's cancel can overtake its child's start and find nothing, so the child looks for itself. It then
   * records its end even if it never began, or an earlier delivery's append could still land and begin it.
   */
  async start(start: Start, { runId, effectId, rootId }: Parent): Promise<void> {
    const { runs } = this.core;
    const ancestors = await ancestorsOf(runs, start);
    // A root ends before its tree is deleted, so under one that goes on, a tombstone is that of an earlier tree.
    const isWanted = async (): Promise<boolean> => {
      const root = await runs.load(rootId);
      return root !== undefined && !root.end && root.createdAt === ancestors[0]?.createdAt;
    };
    const abandon = async (recordsEnd: boolean): Promise<void> => {
      const input = { type: 'cancel', abandoned: true, ...(recordsEnd && { start }) } as const;
      const { state } = await runs.apply(start.id, input, { isWanted });
      if (recordsEnd && !state) await this.starts.fence(start.id);
    };
    const before = ancestors.find((run) => run.start.id === runId);
    const effect = before && findPending(before, effectId);
    if (effect && (isCutOff(start.id, ancestors) || !(await this.fitsInTree(start.id, ancestors)))) {
      // The parent need not be told, since its own cancel is on its way.
      return abandon(true);
    }
    if (effect) await this.starts.create(await this.forks.planChild(start, effect), isWanted);

    const parent = effect ? await runs.load(runId) : before;
    const awaited = parent && findPending(parent, effectId);
    if (awaited) return this.catchUp(start, parent, awaited);
    // A parent that has expired, or whose id is now another run's, must get no new child.
    await abandon(parent?.abandoned.some(({ id }) => id === effectId) ?? false);
  }

  /**
   * Counts a new run against the limit of its tree. A workflow, a process or a case may go on for ever, so under such
   * a root each child has a tree of its own. The top of a tree knows its own children without being told.
   */
  private async fitsInTree(runId: string, ancestors: readonly Run[]): Promise<boolean> {
    const { runs, settings } = this.core;
    const [root] = ancestors;
    const [top, below] = root && isAgentRun(root.start.type) ? ancestors : ancestors.slice(1);
    const limit = settings.maxDescendants ?? MAX_DESCENDANTS;
    if (!top || (!below && top.children.length + (top.deeperDescendants ?? 0) <= limit)) return true;
    // A start may be delivered again.
    if (await runs.load(runId)) return true;
    return !(await runs.apply(top.start.id, { type: 'descendant', runId, limit })).state?.end;
  }

  /** Gives a new child what its parent sent before it existed: an interruption or, in a fork, answers to its requests. */
  private async catchUp(
    { id, type }: Start,
    { interruption }: Run,
    { inherited, dialogue }: Pending,
  ): Promise<void> {
    const { runs } = this.core;
    if (interruption && isAgentRun(type)) await runs.apply(id, { type: 'interrupt', ...interruption });
    if (!inherited) return;
    for (const { id: effectId, outcome } of dialogue?.requests ?? []) {
      if (outcome) await runs.apply(id, { type: 'settle', effectId, attempt: 1, outcome });
    }
  }
}
