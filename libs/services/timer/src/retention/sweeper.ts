import { CALLER_ID, messageOf, PawlError } from '@pawl/kernel';
import { repeatUntilAborted, sleep } from '@pawl/ports';
import type { Core } from '@pawl/runtime';
import { ExpiryScanner, type Milestone } from './expiry-scanner.ts';
import { retire } from './retire.ts';
import { sideBySide } from './side-by-side.ts';
import { Tombstones } from './tombstones.ts';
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
  private readonly tombstones: Tombstones;
  /** The roots that are old enough, by the log that keeps them. */
  private readonly keptRoots = new Map<string, Set<string>>();
  private readonly failures = new WeakMap<Milestone, number>();
  private needsScrub = false;

  constructor(
    private readonly core: Pick<
      Core,
      'broker' | 'values' | 'clock' | 'log' | 'callers' | 'conversations' | 'indexer' | 'metrics'
    >,
    retentionDays: number,
    /** Is called before anything is deleted, and aborts the sweep's signal if the retention is no longer this one. */
    private readonly checkRetention: () => Promise<void> = () => Promise.resolve(),
  ) {
    this.retentionMs = retentionDays * DAY_MS;
    this.scanner = new ExpiryScanner(core.broker.journal);
    this.trees = new Trees(core);
    this.tombstones = new Tombstones(core);
  }

  /** Runs until the signal aborts. */
  async run(signal: AbortSignal): Promise<void> {
    const { callers, clock } = this.core;
    const shortest = Math.min(SHORTEST_WAIT_MS, this.retentionMs / 10);
    let ready = false;
    const onFailure = { failure: 'Expiry is held up.', retryMs: RETRY_MS };
    await repeatUntilAborted(this.core, signal, onFailure, async () => {
      if (!ready) await callers?.keepResultsFor(this.retentionMs);
      ready = true;
      const wait = Math.max((await this.sweep(signal)) - clock.now(), shortest);
      await sleep(clock, Math.min(wait, LONGEST_WAIT_MS), signal);
    });
  }

  /** Does all that is due, and gives the earliest time at which more can be. */
  async sweep(signal: AbortSignal): Promise<number> {
    const now = this.core.clock.now();
    const cutoff = now - this.retentionMs;
    await this.checkRetention();
    const nextAt = await this.handleUpTo(cutoff, signal);
    const tombstoneDueAt = await this.tombstones.deleteDue(signal);
    const oldestLetterAt = await this.expireDeadLetters(cutoff, signal);
    if (this.needsScrub) await this.core.broker.journal.scrub?.(signal, { inBackground: true });
    this.needsScrub = false;
    return Math.min(Math.min(nextAt ?? now, oldestLetterAt) + this.retentionMs, tombstoneDueAt);
  }

  /** Gives the time of the first milestone after the cutoff, if the journal has one. */
  private async handleUpTo(cutoff: number, signal: AbortSignal): Promise<number | undefined> {
    for (;;) {
      const milestones = await this.scanner.next(signal);
      const [oldest] = milestones;
      const lagMs = oldest ? this.core.clock.now() - this.retentionMs - oldest.at : 0;
      this.core.metrics.expiryLag.of().set(Math.max(lagMs, 0) / 1000);
      if (!oldest || oldest.at > cutoff) return oldest?.at;
      await this.checkRetention();

      const firstEarly = milestones.findIndex(({ at }) => at > cutoff);
      const due = firstEarly < 0 ? milestones : milestones.slice(0, firstEarly);
      // A conversation expires the runs that it was found to keep, so runs are looked at first.
      await this.handleAll(
        due.filter(({ log }) => log.startsWith('run.')),
        cutoff,
        signal,
      );
      await this.handleAll(
        due.filter(({ log }) => !log.startsWith('run.')),
        cutoff,
        signal,
      );
    }
  }

  /** The milestones of one tree or conversation are taken in their order, and the others beside them. */
  private handleAll(milestones: readonly Milestone[], cutoff: number, signal: AbortSignal): Promise<void> {
    const groups = new Map<string | undefined, Milestone[]>();
    for (const milestone of milestones) {
      const [root] = milestone.id.split('~');
      groups.set(root, [...(groups.get(root) ?? []), milestone]);
    }
    return sideBySide(groups.values(), async (group) => {
      for (const milestone of group) {
        signal.throwIfAborted();
        await this.handleOrSkip(milestone, cutoff, signal);
        this.scanner.drop(milestone);
      }
    });
  }

  /** A dead letter holds whatever its sender wrote. Gives the time of the oldest that is left. */
  private async expireDeadLetters(cutoff: number, signal: AbortSignal): Promise<number> {
    const { deadLetters } = this.core.broker;
    for (;;) {
      const [oldest] = (await deadLetters.list({ limit: 1 })).items;
      if (!oldest || oldest.at > cutoff) return oldest?.at ?? Infinity;
      await this.checkRetention();
      signal.throwIfAborted();
      this.needsScrub = true;
      await deadLetters.drop(oldest.id);
    }
  }

  /** One damaged journal must not keep all later ones for ever. */
  private async handleOrSkip(milestone: Milestone, cutoff: number, signal: AbortSignal): Promise<void> {
    try {
      await this.handle(milestone, cutoff, signal);
    } catch (error) {
      // An outage passes, and so does an entry that only a newer release can read.
      if (signal.aborted || error instanceof PawlError) throw error;
      const failures = (this.failures.get(milestone) ?? 0) + 1;
      this.failures.set(milestone, failures);
      if (failures < MOST_FAILURES) throw error;
      this.core.log.error(
        { log: milestone.log, error: messageOf(error) },
        'A journal cannot be expired, and is kept.',
      );
    }
  }

  private async handle(milestone: Milestone, cutoff: number, signal: AbortSignal): Promise<void> {
    const { kind, log, id } = milestone;
    if (kind === 'snapshot') return this.trim(milestone, signal);
    if (kind === 'conversation' && !(await this.endConversation(milestone))) return;
    if (kind === 'ending' && CALLER_ID.test(id)) await this.expire(id, cutoff, signal);

    await sideBySide(this.keptRoots.get(log) ?? [], async (rootId) => {
      if ((await this.expire(rootId, cutoff, signal)) !== log) this.keptRoots.get(log)?.delete(rootId);
    });
    if (this.keptRoots.get(log)?.size === 0) this.keptRoots.delete(log);

    if (kind === 'conversation') await this.core.broker.journal.erase(log, signal);
    if (kind === 'tombstone') this.tombstones.add(milestone);
  }

  private async trim(snapshot: Milestone, signal: AbortSignal): Promise<void> {
    this.expectDeletions();
    await this.trees.trim(snapshot, this.retentionMs, signal);
  }

  private async expire(rootId: string, cutoff: number, signal: AbortSignal): Promise<string | undefined> {
    this.expectDeletions();
    const keeper = await this.trees.expire(rootId, cutoff, signal);
    if (keeper !== undefined)
      this.keptRoots.set(keeper, (this.keptRoots.get(keeper) ?? new Set<string>()).add(rootId));
    return keeper;
  }

  private expectDeletions(): void {
    this.tombstones.expectNew();
    this.needsScrub = true;
  }

  /**
   * Whether the conversation of this entry is over. It is retired before its runs are,
   * so that no new run can continue a transcript that is being deleted.
   */
  private async endConversation({ log, id, sequence, at }: Milestone): Promise<boolean> {
    const { head, beganAt = Infinity, idle } = await this.core.conversations.retentionStatus(id);
    if (head.sequence !== sequence) return beganAt > at;
    if (idle) await retire(this.core, log, head);
    return idle;
  }
}
