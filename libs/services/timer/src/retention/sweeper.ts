import { CALLER_ID, messageOf, PawlError } from '@pawl/kernel';
import { sleep, Unavailable } from '@pawl/ports';
import type { Core } from '@pawl/runtime';
import { ExpiryScanner, type Milestone } from './expiry-scanner.ts';
import { Notices } from './notices.ts';
import { retire } from './retire.ts';
import { Trees } from './trees.ts';

const DAY_MS = 86_400_000;
const RETRY_MS = 1000;
/** Waking this often bounds the lateness after the system clock is set, or the machine has slept. */
const LONGEST_WAIT_MS = 3_600_000;
/** What falls due within a minute is swept together. */
const SHORTEST_WAIT_MS = 60_000;
const MOST_FAILURES = 5;

/**
 * Expires what has been finished for longer than the retention. It stores nothing of its own: the entry that
 * calls for an expiry is deleted last, so a sweeper that starts afresh meets whatever another left undone.
 */
export class Sweeper {
  private readonly retentionMs: number;
  private readonly scanner: ExpiryScanner;
  private readonly trees: Trees;
  private readonly notices: Notices;
  /** The roots that are old enough, by the log that keeps them. */
  private readonly kept = new Map<string, Set<string>>();
  private failures = 0;

  constructor(
    private readonly core: Pick<
      Core,
      'broker' | 'values' | 'clock' | 'log' | 'callers' | 'conversations' | 'indexer'
    >,
    retentionDays: number,
    /** Is called before anything is deleted, and aborts the sweep's signal if the retention is no longer this one. */
    private readonly checkRetention: () => Promise<void> = () => Promise.resolve(),
  ) {
    this.retentionMs = retentionDays * DAY_MS;
    this.scanner = new ExpiryScanner(core.broker.journal);
    this.trees = new Trees(core);
    this.notices = new Notices(core);
  }

  /** Runs until the signal aborts. */
  async run(signal: AbortSignal): Promise<void> {
    const { callers, clock, log } = this.core;
    const shortest = Math.min(SHORTEST_WAIT_MS, this.retentionMs / 10);
    for (let ready = false; !signal.aborted;) {
      let wait = RETRY_MS;
      try {
        if (!ready) await callers?.keepResultsFor(this.retentionMs);
        ready = true;
        wait = Math.max((await this.sweep(signal)) - clock.now(), shortest);
      } catch (error) {
        if (error !== signal.reason && !(error instanceof Unavailable))
          log.error({ error: messageOf(error) }, 'Expiry is held up.');
      }
      await sleep(clock, Math.min(wait, LONGEST_WAIT_MS), signal);
    }
  }

  /** Does all that is due, and gives the earliest time at which more can be. */
  async sweep(signal: AbortSignal): Promise<number> {
    const now = this.core.clock.now();
    const cutoff = now - this.retentionMs;
    await this.checkRetention();
    let next: Milestone | undefined;
    while ((next = await this.scanner.first(signal)) && next.at <= cutoff) {
      await this.checkRetention();
      signal.throwIfAborted();
      await this.settleOrSkip(next, cutoff, signal);
      this.scanner.dropFirst();
    }
    const noticeDueAt = await this.notices.tidy(signal);
    const oldestLetterAt = await this.expireDeadLetters(cutoff, signal);
    return Math.min(Math.min(next?.at ?? now, oldestLetterAt) + this.retentionMs, noticeDueAt);
  }

  /** A dead letter holds whatever its sender wrote. Gives the time of the oldest that is left. */
  private async expireDeadLetters(cutoff: number, signal: AbortSignal): Promise<number> {
    const { deadLetters } = this.core.broker;
    for (;;) {
      const [oldest] = (await deadLetters.list({ limit: 1 })).items;
      if (!oldest || oldest.at > cutoff) return oldest?.at ?? Infinity;
      await this.checkRetention();
      signal.throwIfAborted();
      await deadLetters.drop(oldest.id);
    }
  }

  /** One damaged journal must not keep all later ones for ever. */
  private async settleOrSkip(milestone: Milestone, cutoff: number, signal: AbortSignal): Promise<void> {
    try {
      await this.settle(milestone, cutoff, signal);
    } catch (error) {
      // An outage passes, and so does an entry that only a newer release can read.
      if (signal.aborted || error instanceof PawlError || ++this.failures < MOST_FAILURES) throw error;
      this.core.log.error(
        { log: milestone.log, error: messageOf(error) },
        'A journal cannot be expired, and is kept.',
      );
    }
    this.failures = 0;
  }

  private async settle(milestone: Milestone, cutoff: number, signal: AbortSignal): Promise<void> {
    const { kind, log, id } = milestone;
    if (kind === 'snapshot') return this.trim(milestone, signal);
    if (kind === 'conversation' && !(await this.endConversation(milestone))) return;
    if (kind === 'ending' && CALLER_ID.test(id)) await this.expire(id, cutoff, signal);

    for (const rootId of [...(this.kept.get(log) ?? [])]) {
      if ((await this.expire(rootId, cutoff, signal)) !== log) this.kept.get(log)?.delete(rootId);
    }
    if (this.kept.get(log)?.size === 0) this.kept.delete(log);

    if (kind === 'conversation') await this.core.broker.journal.erase(log, signal);
    if (kind === 'notice') this.notices.add(milestone);
  }

  private async trim(snapshot: Milestone, signal: AbortSignal): Promise<void> {
    this.notices.written();
    await this.trees.trim(snapshot, this.retentionMs, signal);
  }

  private async expire(rootId: string, cutoff: number, signal: AbortSignal): Promise<string | undefined> {
    this.notices.written();
    const keeper = await this.trees.expire(rootId, cutoff, signal);
    if (keeper !== undefined) this.kept.set(keeper, (this.kept.get(keeper) ?? new Set<string>()).add(rootId));
    return keeper;
  }

  /**
   * Whether the conversation of this entry is over. It is retired before its runs are,
   * so that no new run can continue a transcript that is being deleted.
   */
  private async endConversation({ log, id, sequence, at }: Milestone): Promise<boolean> {
    const { head, beganAt = Infinity, idle } = await this.core.conversations.standing(id);
    if (head.sequence !== sequence) return beganAt > at;
    if (idle) await retire(this.core, log, head);
    return idle;
  }
}
