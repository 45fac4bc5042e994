import { setTimeout as sleep } from 'node:timers/promises';
import { childId, effectKey, isEnding } from '@pawl/kernel';
import { hasCode } from '../has-code.ts';
import type { Link } from '../link/link.ts';
import type { Approvals } from './approvals.ts';
import { Narrator, type KnownEvent } from './narrator.ts';

/** A child or a task that is being attended to. */
interface Errand {
  readonly over: AbortController;
  readonly done: Promise<void>;
}

const CHILD_RETRY_MS = 50;
/** The children of a run that has ended are being cancelled, but one that never started will not say so. */
const LAST_WORDS_MS = 2000;

/** Follows one run from its first event to its last, and its children and tasks with it. */
export class Follower {
  private readonly narrator: Narrator;
  private readonly children = new Map<string, Errand>();
  private readonly tasks = new Map<string, Errand>();
  private readonly failed = new AbortController();
  private readonly unattended = new Map<string, 'child.started' | 'task.opened'>();
  private readonly settled = new Set<string>();
  /** True during the history that a fork shares. Only what is still open at its end becomes the fork's own. */
  private shared = false;
  private seq = 0;

  constructor(
    private readonly link: Link,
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
      await this.link.use(async ({ runs }) => {
        for await (const event of runs.watch(this.runId, { after: this.seq, signal })) {
          await this.take(event as unknown as KnownEvent, signal);
          this.seq = event.seq;
        }
      });
    } finally {
      await this.endErrands();
    }
  }

  private async take(event: KnownEvent, signal: AbortSignal): Promise<void> {
    if (event.type === 'child.completed' || event.type === 'child.failed') {
      this.settled.add(event.data.id);
      // A child's own lines come before its result.
      await this.children.get(event.data.id)?.done;
    }
    if (isEnding(event)) await this.hearChildrenOut();
    this.narrator.tell(event);

    switch (event.type) {
      case 'run.started':
      case 'run.forked':
        this.shared = event.data.start.id !== this.runId;
        break;
      case 'child.started':
      case 'task.opened':
        this.unattended.set(event.data.id, event.type);
        break;
      case 'child.completed':
      case 'child.failed':
      case 'task.decided':
      case 'task.expired':
      case 'effect.cancelled':
        this.unattended.delete(event.data.id);
        this.tasks.get(event.data.id)?.over.abort();
        break;
      default:
        break;
    }
    if (!this.shared) this.attend(signal);
  }

  private attend(signal: AbortSignal): void {
    for (const [id, type] of this.unattended) {
      if (type === 'child.started') {
        this.children.set(
          id,
          this.begin(signal, (over) => this.followChild(id, over)),
        );
      } else {
        const task = effectKey(this.runId, id);
        this.tasks.set(
          id,
          this.begin(signal, (over) => this.approvals.attend(task, this.depth, over)),
        );
      }
    }
    this.unattended.clear();
  }

  /** A parent records a child's start a moment before the child's journal exists. */
  private async followChild(effectId: string, signal: AbortSignal): Promise<void> {
    const child = new Follower(this.link, this.approvals, childId(this.runId, effectId), this.depth + 1);
    for (;;) {
      // A fork can take over a child's result without the child.
      const lastLook = this.settled.has(effectId);
      try {
        await child.follow(signal);
        return;
      } catch (error) {
        if (!hasCode(error, 'RUN_NOT_FOUND')) throw error;
        if (lastLook) return;
        await sleep(CHILD_RETRY_MS, undefined, { signal });
      }
    }
  }

  private begin(following: AbortSignal, work: (over: AbortSignal) => Promise<void>): Errand {
    const over = new AbortController();
    const signal = AbortSignal.any([following, over.signal]);
    const done = work(signal).catch((error: unknown) => {
      if (!signal.aborted) this.failed.abort(error);
    });
    return { over, done };
  }

  private async hearChildrenOut(): Promise<void> {
    const ends = [...this.children.values()].map(({ done }) => done);
    await Promise.race([Promise.all(ends), sleep(LAST_WORDS_MS, undefined, { ref: false })]);
  }

  private async endErrands(): Promise<void> {
    const errands = [...this.children.values(), ...this.tasks.values()];
    for (const { over } of errands) over.abort();
    await Promise.all(errands.map(({ done }) => done));
  }
}
