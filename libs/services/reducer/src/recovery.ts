import { CONVERSATION } from '@pawl/agent';
import { childId, findPending, least, messageOf, viewRun, type Run } from '@pawl/kernel';
import { Unavailable, type Dispatch, type Loss } from '@pawl/ports';
import { skimEntry } from '@pawl/protocol';
import { knownQueues, type Core } from '@pawl/runtime';

export type RecoveryCore = Pick<
  Core,
  'broker' | 'runs' | 'outbox' | 'jobs' | 'conversations' | 'registry' | 'callers' | 'log'
>;

const ENTRIES_AT_ONCE = 2000;
const RUNS_AT_ONCE = 64;

/**
 * Dispatches once more all that the live runs wait for, after a queue was lost or at an upgrade from release 0.1.0,
 * whose entries did not list what they set going. Everything that it sends may be a repeat, so it can be cut short
 * and run again, by any number of reducers.
 */
export class Recovery {
  constructor(
    private readonly core: RecoveryCore,
    private readonly loss: Loss,
  ) {}

  async run(): Promise<void> {
    const ids = await this.findRuns();
    for (let done = 0; done < ids.length; done += RUNS_AT_ONCE) {
      if (await this.loss.isRecovered()) return;
      await Promise.all(ids.slice(done, done + RUNS_AT_ONCE).map((id) => this.recover(id)));
    }
    await this.loss.markRecovered();
    if (ids.length > 0) this.core.log.info({ runs: ids.length }, 'Dispatched again what the runs wait for.');
  }

  /** The live runs, and those that ended so lately that the job which ended them may still be queued. */
  private async findRuns(): Promise<string[]> {
    const { journal } = this.core.broker;
    const since = await this.oldestJobAt();
    const ids = new Set<string>();
    for (let cursor = 0, done = false; !done && cursor < this.loss.through;) {
      const batch = await journal.follow(cursor, ENTRIES_AT_ONCE);
      for (const { log, sequence, entry } of batch.entries) {
        if (sequence > this.loss.through || !log.startsWith('run.')) continue;
        const { at, retired, listing } = skimEntry(entry);
        const isOver = retired || (listing?.run.endedAt !== undefined && at < since);
        ids[isOver ? 'delete' : 'add'](log.slice('run.'.length));
      }
      ({ cursor, done } = batch);
    }
    return [...ids];
  }

  private async oldestJobAt(): Promise<number> {
    const { broker, registry, callers } = this.core;
    const queues = await broker.queues.backlogs(knownQueues(await registry.list()));
    const backlogs = [...queues.values(), await callers?.backlog()];
    return least(...backlogs.map((backlog) => backlog?.oldestAt)) ?? Infinity;
  }

  /** One damaged journal must not hold up all the others. */
  private async recover(id: string): Promise<void> {
    try {
      const run = await this.core.runs.load(id);
      const dispatches = run ? await (run.end ? this.forEnded(run) : this.forLive(run)) : [];
      await this.core.broker.dispatch(dispatches.filter((each) => this.mayBeMissing(each)));
    } catch (error) {
      if (error instanceof Unavailable) throw error;
      this.core.log.error(
        { runId: id, error: messageOf(error) },
        'Cannot dispatch again what a run waits for.',
      );
    }
  }

  private async forEnded(run: Run): Promise<Dispatch[]> {
    const { outbox, callers } = this.core;
    const dispatches = await outbox.allDispatchesFor(run);
    if (!callers || run.start.parent || (await callers.hasAnswered(run.start))) return dispatches;
    return [...dispatches, await callers.resultReply(run.start, viewRun(run))];
  }

  /** A run's own jobs and timers, and the word that it may have missed from its parent, its children or its conversation. */
  private async forLive(run: Run): Promise<Dispatch[]> {
    const { runs, outbox, jobs } = this.core;
    const { id, parent } = run.start;
    const above = parent && (await runs.load(parent.runId));
    if (parent && !(above && findPending(above, parent.effectId))) {
      return [await jobs.input(`${id}.cancel`, { runId: id, input: { type: 'cancel', abandoned: true } })];
    }
    const dispatches = await outbox.allDispatchesFor(run);
    for (const effect of run.pending) {
      if (effect.kind === 'child') dispatches.push(...(await this.reportIfEnded(childId(id, effect.id))));
      if (effect.id === CONVERSATION) dispatches.push(...(await this.resumeConversation(run)));
    }
    return dispatches;
  }

  private async resumeConversation({ start: { id, conversationId } }: Run): Promise<Dispatch[]> {
    if (conversationId === undefined) return [];
    await this.core.conversations.join(conversationId, id);
    const { runId, dispatches } = await this.core.conversations.currentTurn(conversationId);
    return runId === undefined || runId === id ? dispatches : this.reportIfEnded(runId);
  }

  private async reportIfEnded(id: string): Promise<Dispatch[]> {
    const run = await this.core.runs.load(id);
    return run?.end ? this.core.outbox.allDispatchesFor(run) : [];
  }

  /** A second job for a call that is under way would make it twice, so calls are sent only where some were lost. */
  private mayBeMissing(dispatch: Dispatch): boolean {
    return (
      dispatch.kind !== 'job' || dispatch.queue === 'reducer.inputs' || this.loss.affects(dispatch.queue)
    );
  }
}
