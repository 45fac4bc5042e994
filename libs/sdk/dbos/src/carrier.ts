import { setMaxListeners } from 'node:events';
import { DBOS } from '@dbos-inc/dbos-sdk';
import { messageOf } from '@pawl/kernel';
import { sleep, Unavailable } from '@pawl/ports';
import { Adoption } from './adoption.ts';
import { advance } from './advance.ts';
import { Calls, type Callees } from './calls.ts';
import type { DbosCore } from './core.ts';
import { QUEUE, TOPIC, WORKFLOW, workflowIdOf } from './names.ts';
import type { Errand } from './store/journal.ts';
import { carry, type Steps } from './workflow.ts';

/** How long a new run may wait for its workflow to be taken from the queue. An idle process pays for each look. */
const POLL_MS = 100;
/** DBOS needs a limit for every wait. */
const LONGEST_WAIT_SECONDS = 86_400;
const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 30_000;
/** A run that waits for weeks is recovered at every restart. */
const MOST_RECOVERIES = 2 ** 30;

let current: (() => Promise<Carrier>) | undefined;

/** Registers the workflow, which DBOS allows once in a process and only before it is launched. */
export function carryRunsWith(carrier: () => Promise<Carrier>): void {
  if (!current) {
    const workflow = async (runId: string): Promise<string> =>
      carry((await (current ?? carrier)()).stepsOf(runId));
    DBOS.registerWorkflow(workflow, { name: WORKFLOW, maxRecoveryAttempts: MOST_RECOVERIES });
  }
  current = carrier;
}

/** A step that ended, even with an error, would be recorded so. One that never ends is done again on recovery. */
export function leaveToRecovery(): Promise<never> {
  return new Promise(() => undefined);
}

/** Gives the workflows of one launch of DBOS their steps. */
export class Carrier {
  private readonly calls: Calls;
  private readonly draining = new AbortController();
  private readonly stopping = new AbortController();
  private readonly underWay = new Set<Promise<unknown>>();
  private adoption?: Adoption;
  private loops: Promise<void>[] = [];

  constructor(
    private readonly core: DbosCore,
    callees: Callees,
  ) {
    this.calls = new Calls(core, callees);
    setMaxListeners(Infinity, this.draining.signal, this.stopping.signal);
  }

  /** Call it once DBOS is launched. */
  async start(): Promise<void> {
    await this.core.database.claim();
    await DBOS.registerQueue(QUEUE, { minPollingIntervalMs: POLL_MS });
    this.core.broker.journal.applicationVersion = DBOS.applicationVersion;
    this.adoption = new Adoption(this.core);
    await this.adoption.presence.open();
    await this.calls.announce();
    this.loops = [this.calls.attend(this.stopping.signal), this.adoption.keep(this.draining.signal)];
  }

  /** Begins no more steps, and aborts the calls that outlast the grace period. A second call can shorten it. */
  async stop(graceMs: number): Promise<void> {
    this.draining.abort();
    const cancel = this.core.clock.after(graceMs, () => this.stopping.abort());
    await Promise.all(this.underWay);
    cancel();
    this.stopping.abort();
    await Promise.all(this.loops);
    await this.adoption?.presence.close();
  }

  stepsOf(runId: string): Steps {
    const call = (errand: Errand): Promise<string | undefined> =>
      this.step(runId, errand.queue, () =>
        this.calls.make(errand, this.draining.signal, this.stopping.signal),
      );
    return {
      advance: (progress) =>
        this.step(runId, 'advance', (tries) => advance(this.core, runId, progress, tries)),
      call,
      begin: (errand) => {
        const result = call(errand);
        // The workflow hears of a failure too, when it awaits the result.
        const tell = (): Promise<void> => this.tellEnded(runId, errand.key);
        void result.then(tell, tell);
        return { result };
      },
      wait: async (until) => {
        if (this.draining.signal.aborted) return leaveToRecovery();
        const limit =
          until === undefined ? { timeoutSeconds: LONGEST_WAIT_SECONDS } : { deadlineEpochMS: until };
        return (await DBOS.recv<{ ended?: string }>(TOPIC, limit)) ?? {};
      },
    };
  }

  /** A step that never fails. A stop waits until it is recorded, or given up. */
  private step<T>(runId: string, name: string, work: (tries: number) => Promise<T>): Promise<T> {
    if (this.draining.signal.aborted) return leaveToRecovery();
    let finish = (): void => undefined;
    const finished = new Promise<void>((resolve) => (finish = resolve));
    this.underWay.add(finished);
    void finished.then(() => this.underWay.delete(finished));

    const giveUp = (): Promise<never> => (finish(), leaveToRecovery());
    const step = DBOS.runStep(() => this.insist(runId, work).catch(giveUp), { name });
    void step.then(finish, finish);
    return step;
  }

  /** Recovery tells of each call again. The message's id lets it count once. */
  private async tellEnded(runId: string, key: string): Promise<void> {
    const { database } = this.core;
    const sql = `SELECT ${database.dbos}.send_message($1, $2, '${TOPIC}', $3)`;
    const message = JSON.stringify({ ended: key });
    await this.insist(runId, () =>
      database.query(sql, workflowIdOf(runId), message, workflowIdOf(key)),
    ).catch(() => undefined);
  }

  /** Tries until it works, and rejects only if this process is stopping. */
  private async insist<T>(runId: string, work: (tries: number) => Promise<T>): Promise<T> {
    const { signal } = this.draining;
    for (let tries = 1; ;) {
      signal.throwIfAborted();
      try {
        return await work(tries);
      } catch (error) {
        signal.throwIfAborted();
        if (!(error instanceof Unavailable)) {
          tries++;
          this.core.log.warn({ runId, error: messageOf(error) }, 'A step failed, and will be tried again.');
        }
        await sleep(this.core.clock, Math.min(FIRST_PAUSE_MS * 2 ** (tries - 1), LONGEST_PAUSE_MS), signal);
      }
    }
  }
}
