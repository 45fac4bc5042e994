import { CONVERSATION } from '@pawl/agent';
import { childId, findPending, least, messageOf, type Run } from '@pawl/kernel';
import { Unavailable, type Dispatch, type Loss } from '@pawl/ports';
import { skimEntry } from '@pawl/protocol';
import { knownQueues, TASK_EVENTS_QUEUE, taskEventJobsSince, type Core } from '@pawl/runtime';
import { withoutStaleCalls, type StaleCallsCore } from './stale-calls.ts';

export type RecoveryCore = StaleCallsCore &
  Pick<Core, 'values' | 'outbox' | 'jobs' | 'conversations' | 'registry' | 'callers' | 'log'>;

interface FoundRun {
  readonly id: string;
  readonly lastEntryAt: number;
}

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
    const since = this.loss.since ?? (await this.oldestJobAt());
    const found = await this.findRuns(since);
    for (let done = 0; done < found.length; done += RUNS_AT_ONCE) {
      const batch = found.slice(done, done + RUNS_AT_ONCE);
      const dispatches = await Promise.all(batch.map((each) => this.dispatchesFor(each, since)));
      // A reducer that has finished goes on to new calls, and a second job for one of those would make it twice.
      // So this is asked after the runs were read, and before anything is sent.
      if (await this.loss.isRecovered()) return;
      const missing = dispatches.flat().filter((each) => this.mayBeMissing(each));
      await this.core.broker.dispatch(await withoutStaleCalls(this.core, missing));
    }
    await this.loss.markRecovered();
    if (found.length > 0)
      this.core.log.info({ runs: found.length }, 'Dispatched again what the runs wait for.');
  }

  /**
   * The live runs, those that ended so lately that the job which ended them may still be queued, and those that
   * have yet to leave their conversation.
   */
  private async findRuns(since: number): Promise<FoundRun[]> {
    const { journal } = this.core.broker;
    const found = new Map<string, FoundRun>();
    const inLine = new Set<string>();
    for (let cursor = 0, done = false; !done && cursor < this.loss.through;) {
      const batch = await journal.follow(cursor, ENTRIES_AT_ONCE);
      for (const { log, sequence, entry } of batch.entries) {
        if (sequence > this.loss.through) continue;
        if (log.startsWith('conversation.')) await this.trackRunsInLine(inLine, entry);
        if (!log.startsWith('run.')) continue;
        const id = log.slice('run.'.length);
        const { at, retired, listing } = skimEntry(entry);
        if (retired || (listing?.run.endedAt !== undefined && at < since)) found.delete(id);
        else found.set(id, { id, lastEntryAt: at });
      }
      ({ cursor, done } = batch);
    }
    for (const id of inLine) if (!found.has(id)) found.set(id, { id, lastEntryAt: -Infinity });
    return [...found.values()];
  }

  /** A tombstone has no events, and an entry that is damaged must not hold up the recovery. */
  private trackRunsInLine(inLine: Set<string>, entry: Uint8Array): Promise<void> {
    return this.core.conversations.trackRunsInLine(inLine, entry).catch((error: unknown) => {
      if (error instanceof Unavailable) throw error;
    });
  }

  private async oldestJobAt(): Promise<number> {
    const { broker, registry, callers } = this.core;
    const queues = await broker.queues.backlogs(knownQueues(await registry.list()));
    const backlogs = [...queues.values(), await callers?.backlog()];
    return least(...backlogs.map((backlog) => backlog?.oldestAt)) ?? Infinity;
  }

  /** One damaged journal must not hold up all the others. */
  private async dispatchesFor({ id, lastEntryAt }: FoundRun, since: number): Promise<Dispatch[]> {
    const { runs, values, log } = this.core;
    try {
      const run = await runs.load(id);
      if (!run) return [];
      const dispatches = await (run.end ? this.forEnded(run) : this.forLive(run));
      if (lastEntryAt < since || !this.loss.affects(TASK_EVENTS_QUEUE)) return dispatches;
      const entries = await runs.entries(id, run.snapshotSeq);
      return [...dispatches, ...(await taskEventJobsSince(values, entries, since))];
    } catch (error) {
      if (error instanceof Unavailable) throw error;
      log.error({ runId: id, error: messageOf(error) }, 'Cannot dispatch again what a run waits for.');
      return [];
    }
  }

  private async forEnded(run: Run): Promise<Dispatch[]> {
    const { outbox, callers } = this.core;
    const dispatches = await outbox.allDispatchesFor(run);
    if (!callers || run.start.parent || (await callers.hasAnswered(run.start))) return dispatches;
    return [...dispatches, await callers.resultReply(run.start, this.core.runs.view(run))];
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

  private async resumeConversation({ start }: Run): Promise<Dispatch[]> {
    const { id, conversationId } = start;
    if (conversationId === undefined) return [];
    await this.core.conversations.join(conversationId, start);
    const { runId, dispatches } = await this.core.conversations.currentTurn(conversationId);
    if (runId === undefined || runId === id) return dispatches;
    // The job that was to offer this run's message may be among the lost. This one has the whole line offered.
    const offer = await this.core.jobs.input(`${runId}.asked`, { runId, input: { type: 'asked' } });
    return [...(await this.reportIfEnded(runId)), offer];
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
