import { setMaxListeners } from 'node:events';
import { DBOS, DBOSWorkflowConflictError } from '@dbos-inc/dbos-sdk';
import { messageOf } from '@pawl/kernel';
import { backoffMs, retry, Unavailable } from '@pawl/ports';
import type { OutboxRow } from '@pawl/postgres';
import { Takeover } from './takeover.ts';
import { advance } from './advance.ts';
import { Calls, type CallTargets } from './calls.ts';
import type { DbosCore } from './core.ts';
import { newExecutorId, QUEUE, TOPIC, WORKFLOW } from './names.ts';
import { Ownership } from './ownership.ts';
import { runWorkflow, type Steps } from './workflow.ts';

/** How long a new run may wait for its workflow to be taken from the queue. Each poll is a query, also when idle. */
const POLL_MS = 100;
/** DBOS needs a limit for every wait. */
const LONGEST_WAIT_SECONDS = 86_400;
/** DBOS gives a workflow up after so many recoveries, and a run that waits for weeks is recovered at every restart. */
const MOST_RECOVERIES = 2 ** 30;

let currentRunner: (() => Promise<WorkflowRunner>) | undefined;

/** Registers the workflow, which DBOS allows once in a process and only before it is launched. */
export function registerRunWorkflow(runner: () => Promise<WorkflowRunner>): void {
  if (!currentRunner) {
    const workflow = async (runId: string): Promise<string> =>
      (await (currentRunner ?? runner)()).execute(runId);
    DBOS.registerWorkflow(workflow, { name: WORKFLOW, maxRecoveryAttempts: MOST_RECOVERIES });
  }
  currentRunner = runner;
}

/**
 * Never settles. DBOS records a step that ends, even with an error, so a step that is interrupted by a shutdown hangs
 * instead, and is done again on recovery.
 */
export function leaveToRecovery(): Promise<never> {
  return new Promise(() => undefined);
}

/** The run is now another process's, or a later execution's in this one. */
class TakenOver extends Error {}

/** Gives the workflows of one launch of DBOS their steps. */
export class WorkflowRunner {
  readonly executorId = newExecutorId();
  private readonly calls: Calls;
  private readonly ownership: Ownership;
  /** The latest execution of each run's workflow. A process that takes a run back may still have an earlier one. */
  private readonly executions = new Map<string, symbol>();
  private readonly draining = new AbortController();
  private readonly stopping = new AbortController();
  private readonly underWay = new Set<Promise<unknown>>();
  private takeover?: Takeover;
  private readonly loops: Promise<void>[] = [];

  constructor(
    private readonly core: DbosCore,
    targets: CallTargets,
  ) {
    this.calls = new Calls(core, targets);
    this.ownership = new Ownership(core, this.executorId);
    setMaxListeners(Infinity, this.draining.signal, this.stopping.signal);
  }

  /** Call it once DBOS is launched. */
  async start(): Promise<void> {
    await this.core.dbos.claimRuns();
    await DBOS.registerQueue(QUEUE, { minPollingIntervalMs: POLL_MS });
    this.core.dbos.applicationVersion = DBOS.applicationVersion;
    this.takeover = new Takeover(this.core, this.executorId);
    await this.takeover.presence.open();
    this.loops.push(this.takeover.keepRenewing(this.stopping.signal));
    await this.calls.registerTools();
    this.loops.push(
      this.calls.watchAbortsAndServers(this.stopping.signal),
      this.takeover.keepChecking(this.draining.signal),
    );
  }

  /** Begins no more steps, and aborts the calls that outlast the grace period. A second call can shorten it. */
  async stop(graceMs: number): Promise<void> {
    this.draining.abort();
    const cancel = this.core.clock.after(graceMs, () => this.stopping.abort());
    await Promise.all(this.underWay);
    cancel();
    this.stopping.abort();
    await Promise.all([...this.loops, this.takeover?.presence.close()]);
  }

  /**
   * The body of a run's workflow. An execution that has lost its run never ends, since DBOS would then poll the
   * database for as long as the run lasts.
   */
  async execute(runId: string): Promise<string> {
    const { ownership, executions } = this;
    const execution = Symbol(runId);
    const isLatest = (): boolean => executions.get(runId) === execution;
    const persistently = <T>(work: () => Promise<T>): Promise<T> =>
      this.retryUntilStopped(runId, work, this.stopping.signal).catch(leaveToRecovery);
    const giveUpRun = (): void => {
      if (!isLatest()) return;
      executions.delete(runId);
      this.core.log.warn({ runId }, 'Another process has taken over a run of this one.');
    };
    const assertOwner = async (): Promise<void> => {
      if ((await ownership.holds(runId)) && isLatest()) return;
      giveUpRun();
      throw new TakenOver();
    };

    executions.set(runId, execution);
    try {
      if (await persistently(() => ownership.adopt(runId)))
        return await runWorkflow(this.stepsOf(runId, assertOwner));
    } catch (error) {
      if (!(error instanceof DBOSWorkflowConflictError)) throw error;
      if (isLatest()) await persistently(() => ownership.disown(runId));
      giveUpRun();
    } finally {
      if (isLatest()) executions.delete(runId);
    }
    return leaveToRecovery();
  }

  private stepsOf(runId: string, assertOwner: () => Promise<void>): Steps {
    const call = (row: OutboxRow): Promise<string | undefined> =>
      this.runStep(runId, row.queue, () =>
        this.calls.makeCall(row, this.draining.signal, this.stopping.signal, assertOwner),
      );
    return {
      advance: (progress) =>
        this.runStep(runId, 'advance', (tries) => advance(this.core, runId, progress, tries)),
      call,
      begin: (row) => {
        const result = call(row);
        // A failure is reported as an end too. The workflow then gets the error when it awaits the result.
        const reportEnd = (): Promise<void> =>
          this.retryUntilStopped(runId, () => this.core.dbos.sendCallEnded(runId, row.key)).catch(
            () => undefined,
          );
        // The end of a call in a run that was taken over is not the end of the new owner's call.
        void result.then(reportEnd, (error: unknown) =>
          error instanceof DBOSWorkflowConflictError ? undefined : reportEnd(),
        );
        return { result };
      },
      wait: async (until) => {
        if (this.draining.signal.aborted) return leaveToRecovery();
        // DBOS would compare a deadline with this machine's clock, and `until` is in the database's time.
        const timeoutSeconds =
          until === undefined ? LONGEST_WAIT_SECONDS : Math.max(until - this.core.clock.now(), 0) / 1000;
        return (await DBOS.recv<{ ended?: string }>(TOPIC, { timeoutSeconds })) ?? {};
      },
    };
  }

  /** Runs a step, retrying until it succeeds. `stop` waits until it is recorded, or left to recovery. */
  private runStep<T>(runId: string, name: string, work: (tries: number) => Promise<T>): Promise<T> {
    if (this.draining.signal.aborted) return leaveToRecovery();
    let finish = (): void => undefined;
    const finished = new Promise<void>((resolve) => (finish = resolve));
    this.underWay.add(finished);
    void finished.then(() => this.underWay.delete(finished));

    const giveUp = (): Promise<never> => (finish(), leaveToRecovery());
    const step = DBOS.runStep(() => this.retryUntilStopped(runId, work).catch(giveUp), { name });
    void step.then(finish, finish);
    return step;
  }

  /** Tries until it works, and rejects only if this process is stopping or has lost the run. */
  private async retryUntilStopped<T>(
    runId: string,
    work: (tries: number) => Promise<T>,
    signal = this.draining.signal,
  ): Promise<T> {
    let tries = 1;
    const attempt = (): Promise<T> => {
      signal.throwIfAborted();
      return work(tries);
    };
    try {
      return await retry(this.core.clock, signal, attempt, (error) => {
        if (error instanceof TakenOver) throw error;
        if (error instanceof Unavailable) return backoffMs(tries);
        this.core.log.warn({ runId, error: messageOf(error) }, 'A step failed, and will be tried again.');
        return backoffMs(++tries);
      });
    } catch (error) {
      signal.throwIfAborted();
      throw error;
    }
  }
}
