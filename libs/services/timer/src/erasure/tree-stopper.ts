import { sleep, Unavailable } from '@pawl/ports';
import { targetOfReducerJob } from '@pawl/protocol';
import { queuedStartOf, TASK_EVENTS_QUEUE, type Core, type RunToErase } from '@pawl/runtime';
import { isLive, membersOf, type Tree, type Trees } from '../retention/trees.ts';
import { taskEventIn } from './messages.ts';

/** What follows a run's id in the keys of its inputs. */
const KEY_TAILS = ['*', '*.*', '*.*.*'];
/** A healthy fleet needs a few milliseconds. After these pauses the erasure gives its place to another. */
const PAUSES_MS = [5, 10, 20, 40, 80, 160, 320];

/** Brings a tree to rest, so that nothing writes it, or a copy of it, again after it has been deleted. */
export class TreeStopper {
  constructor(
    private readonly core: Pick<Core, 'broker' | 'values' | 'runs' | 'clock'>,
    private readonly trees: Trees,
  ) {}

  /** Cancels what is live, and gives the tree as it was before. Gives nothing if it is gone, or its id is another run's. */
  async cancel({ id, createdAt }: RunToErase, by: string, signal: AbortSignal): Promise<Tree | undefined> {
    signal.throwIfAborted();
    const tree = await this.trees.wholeTree(id);
    if (tree?.root.outline.createdAt !== createdAt) return undefined;
    // Parents go first, or one would act on the news that its child was cancelled.
    for (const member of membersOf(tree).filter(isLive).reverse()) {
      const input = member === tree.root ? { by } : { abandoned: true };
      await this.core.runs.apply(
        member.id,
        { type: 'cancel', ...input },
        { isRepeat: (run) => Promise.resolve(run.createdAt !== member.outline.createdAt) },
      );
    }
    return tree;
  }

  /** Gives the tree once it has ended, and all that it set going is done. Throws `Unavailable` if that takes long. */
  async stop(run: RunToErase, by: string, signal: AbortSignal): Promise<Tree | undefined> {
    for (const pauseMs of PAUSES_MS) {
      const tree = await this.cancel(run, by, signal);
      if (!tree || (await this.isAtRest(tree))) return tree;
      await sleep(this.core.clock, pauseMs, signal);
    }
    throw new Unavailable(`The reducers or the inbox have yet to finish with run ${run.id}.`);
  }

  /** Work moves from an entry to a queue, and from there to the next entry, so checking in this order cannot miss it. */
  private async isAtRest(tree: Tree): Promise<boolean> {
    const members = membersOf(tree);
    if (members.some(isLive)) return false;
    const last = lastSequenceOf(tree);
    if ((await this.core.broker.journal.hasHandedOn?.(last)) === false) return false;
    if (await queuedStartOf(this.core, tree.root.id)) return false;
    for (const { id } of members) if (await this.hasQueuedInput(id)) return false;
    if (await this.hasUnannouncedTaskEvent(new Set(members.map(({ id }) => id)))) return false;
    const now = await this.trees.wholeTree(tree.root.id);
    return now !== undefined && lastSequenceOf(now) === last;
  }

  private async hasQueuedInput(id: string): Promise<boolean> {
    for (const tail of KEY_TAILS) {
      for await (const { body } of this.core.broker.queues.find('reducer.inputs', `${id}.${tail}`))
        if (targetOfReducerJob(body)?.runId === id) return true;
    }
    return false;
  }

  /** These are let through, so that whoever shows a task hears that it was withdrawn. */
  private async hasUnannouncedTaskEvent(ids: ReadonlySet<string>): Promise<boolean> {
    for await (const { body } of this.core.broker.queues.find(TASK_EVENTS_QUEUE, '*'))
      if (ids.has((await taskEventIn(this.core, body))?.task.runId ?? '')) return true;
    return false;
  }
}

/** A tombstone is left out: it sets nothing going, and may be another replica's work on this same erasure. */
function lastSequenceOf(tree: Tree): number {
  return membersOf(tree).reduce(
    (last, { head }) => (head.position > 0 ? Math.max(last, head.sequence) : last),
    0,
  );
}
