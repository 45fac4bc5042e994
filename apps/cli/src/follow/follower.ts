import { setTimeout as sleep } from 'node:timers/promises';
import { childId, effectKey, isEnding } from '@pawl/kernel';
import type { Connection } from '../connection/connection.ts';
import { hasCode } from '../has-code.ts';
import type { Approvals } from './approvals.ts';
import { Narrator, type KnownEvent } from './narrator.ts';

/** The following of a child, or the question about a task, which runs beside the following of the run itself. */
interface BackgroundJob {
  readonly stop: AbortController;
  readonly done: Promise<void>;
}

const CHILD_RETRY_MS = 50;
/** The children of a run that has ended are being cancelled, but one that never started will not say so. */
const CHILDREN_TIMEOUT_MS = 2000;

/** Follows one run from its first event to its last, and its children and tasks with it. */
export class Follower {
  private readonly narrator: Narrator;
  private readonly children = new Map<string, BackgroundJob>();
  private readonly tasks = new Map<string, BackgroundJob>();
  private readonly failed = new AbortController();
  private readonly pending = new Map<string, 'child.started' | 'task.opened'>();
  private readonly settled = new Set<string>();
  /** True during the history that a fork shares. Only what is still open at its end becomes the fork's own. */
  private inSharedHistory = false;
  private seq = 0;

  constructor(
    private readonly connection: Connection,
    private readonly approvals: Approvals,
    private readonly runId: string,
    private readonly depth = 0,
  ) {
    this.narrator = new Narrator(depth);
  }

  /** Resolves when the run has ended. Rejects when the signal aborts, or the run cannot be followed. */
  async follow(stop: AbortSignal): Promise<void> {
    const signal = AbortSignal.any([stop, this.failed.signal]);
    try {
      await this.connection.use(async ({ runs }) => {
        for await (const event of runs.watch(this.runId, { after: this.seq, signal })) {
          await this.handleEvent(event as unknown as KnownEvent, signal);
          this.seq = event.seq;
        }
      });
    } finally {
      await this.stopBackgroundJobs();
    }
  }

  private async handleEvent(event: KnownEvent, signal: AbortSignal): Promise<void> {
    if (event.type === 'child.completed' || event.type === 'child.failed') {
      this.settled.add(event.data.id);
      // A child's own lines come before its result.
      await this.children.get(event.data.id)?.done;
    }
    if (isEnding(event)) await this.waitForChildren();
    this.narrator.printEvent(event);

    switch (event.type) {
      case 'run.started':
      case 'run.forked':
        this.inSharedHistory = event.data.start.id !== this.runId;
        break;
      case 'child.started':
      case 'task.opened':
        this.pending.set(event.data.id, event.type);
        break;
      case 'run.merged': {
        const { runId } = event.data;
        if (this.inSharedHistory) break;
        this.children.set(
          runId,
          this.startBackgroundJob(signal, (stop) => this.followAnsweringRun(runId, stop)),
        );
        break;
      }
      case 'child.completed':
      case 'child.failed':
      case 'task.decided':
      case 'task.expired':
      case 'effect.cancelled':
        this.pending.delete(event.data.id);
        this.tasks.get(event.data.id)?.stop.abort();
        break;
      default:
        break;
    }
    if (!this.inSharedHistory) this.followPending(signal);
  }

  private followPending(signal: AbortSignal): void {
    for (const [id, type] of this.pending) {
      if (type === 'child.started') {
        this.children.set(
          id,
          this.startBackgroundJob(signal, (stop) => this.followChild(id, stop)),
        );
      } else {
        const task = effectKey(this.runId, id);
        this.tasks.set(
          id,
          this.startBackgroundJob(signal, (stop) => this.approvals.askAbout(task, this.depth, stop)),
        );
      }
    }
    this.pending.clear();
  }

  /** A parent records a child's start a moment before the child's journal exists. */
  private async followChild(effectId: string, signal: AbortSignal): Promise<void> {
    const child = new Follower(
      this.connection,
      this.approvals,
      childId(this.runId, effectId),
      this.depth + 1,
    );
    for (;;) {
      // A fork can take over a child's result without the child.
      const isLastTry = this.settled.has(effectId);
      try {
        await child.follow(signal);
        return;
      } catch (error) {
        if (!hasCode(error, 'RUN_NOT_FOUND')) throw error;
        if (isLastTry) return;
        await sleep(CHILD_RETRY_MS, undefined, { signal });
      }
    }
  }

  /** The run that has taken this one's message does the work, and asks the questions. It may be hidden from the user. */
  private async followAnsweringRun(runId: string, signal: AbortSignal): Promise<void> {
    try {
      await new Follower(this.connection, this.approvals, runId, this.depth).follow(signal);
    } catch (error) {
      if (!hasCode(error, 'RUN_NOT_FOUND')) throw error;
    }
  }

  private startBackgroundJob(
    following: AbortSignal,
    work: (stop: AbortSignal) => Promise<void>,
  ): BackgroundJob {
    const stop = new AbortController();
    const signal = AbortSignal.any([following, stop.signal]);
    const done = work(signal).catch((error: unknown) => {
      if (!signal.aborted) this.failed.abort(error);
    });
    return { stop, done };
  }

  private async waitForChildren(): Promise<void> {
    const ends = [...this.children.values()].map(({ done }) => done);
    await Promise.race([Promise.all(ends), sleep(CHILDREN_TIMEOUT_MS, undefined, { ref: false })]);
  }

  private async stopBackgroundJobs(): Promise<void> {
    const jobs = [...this.children.values(), ...this.tasks.values()];
    for (const { stop } of jobs) stop.abort();
    await Promise.all(jobs.map(({ done }) => done));
  }
}
