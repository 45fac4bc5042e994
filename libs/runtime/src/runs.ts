import { EMPTY_LOG, type Broker, type Head, type Job } from '@pawl/broker';
import {
  addUsage,
  childId,
  decide,
  NO_USAGE,
  dueSnapshot,
  foldEntry,
  isConsidering,
  isEnding,
  isQueued,
  iso,
  openTasks,
  PawlError,
  RUN_ID,
  viewRun,
  type CallRecord,
  type Entry,
  type Event,
  type HistoryEvent,
  type Input,
  type JsonObject,
  type KernelEvent,
  type Run,
  type Usage,
} from '@pawl/kernel';
import type { Callers } from '@pawl/protocol';
import { toolCallsOf } from './child-calls.ts';
import type { Attempt } from './jobs.ts';
import { Ledger, type Change, type Store, type Update } from './ledger.ts';
import { changedListing } from './listing.ts';
import { liveTree } from './live-tree.ts';
import { foldRun, MACHINES } from './machines.ts';
import type { Observer } from './observer.ts';
import type { Outbox } from './outbox.ts';
import { noteIds } from './repeats.ts';
import { missedTaskEventJobs, taskEventJobs } from './task-events.ts';

/** The events that callers on NATS hear of as they happen. */
const PROGRESS =
  /^(agent\.(turn|refused)|workflow\.left|process\.left|case\.moved|tool\.|child\.|task\.|call\.deferred|run\.warned)/;

/** A call's job is queued a second time no sooner than this after its entry, so until then it has one copy. */
export const REQUEUE_AFTER_MS = 250;

/** The queued job that stands behind an append. */
export interface Delivery extends Pick<Job, 'deliveries'> {
  /** Throws if the job cannot stand behind an append to this state. */
  readonly insist?: (run: Run | undefined) => void;
  /** Whether the run has had this input before, which its state may no longer show. Then nothing is decided. */
  readonly isRepeat?: (run: Run) => Promise<boolean>;
}

/** How far a run's history has been read. */
export interface Bookmark {
  readonly head: Head;
  /** How many events there are up to `head`. */
  readonly folded: number;
  /** The last event that is not wanted. */
  readonly seq: number;
}

export function bookmarkAt(seq: number): Bookmark {
  return { head: EMPTY_LOG, folded: 0, seq };
}

/** The journals of runs. Every input takes the one path in `apply`: fold, decide, append, dispatch. */
export class Runs {
  private readonly ledger: Ledger<Run | undefined>;
  private readonly continued = new WeakMap<Run['start'], Run['start']>();

  constructor(
    private readonly store: Store,
    private readonly outbox: Outbox,
    private readonly broker: Broker,
    private readonly callers: Callers | undefined,
    private readonly observer: Observer,
    private readonly eventsBetweenSnapshots?: number,
  ) {
    this.ledger = new Ledger<Run | undefined>(store, {
      kind: 'run',
      initial: undefined,
      fold: (run, entry) => foldEntry(MACHINES, run, entry),
      hasEnded: (run) => run?.end !== undefined,
    });
  }

  /** The run as it is now. Any text may be asked for. */
  async load(id: string): Promise<Run | undefined> {
    return RUN_ID.test(id) ? this.ledger.load(id) : undefined;
  }

  /** The run as this process last saw it, if it remembers. */
  peek(id: string): Run | undefined {
    return this.ledger.peek(id);
  }

  /** The last entry of the run that this process knows, if it also appended it. */
  lastAppended(id: string): Promise<Omit<Update<Run | undefined, Event>, 'events'> | undefined> {
    return this.ledger.lastAppended(id);
  }

  /**
   * The finished run that `later` continues, which outlasts it. An id can expire and be used again,
   * so the cache is trusted only for a run that this process has already loaded on behalf of `later`.
   */
  async continuedBy(later: Run, id: string): Promise<Run | undefined> {
    const known = this.ledger.peek(id);
    if (known?.end && this.continued.get(later.start) === known.start) return known;
    const run = await this.load(id);
    if (run) this.continued.set(later.start, run.start);
    return run;
  }

  /**
   * Once this resolves, the job that carried the input may be acknowledged.
   * Call it only for a queued job: if the process dies after the append, the job's return is what dispatches.
   * A fork's input comes with the `prefix` of entries that it is decided on.
   */
  async apply(
    id: string,
    given: Input,
    { deliveries, insist, isRepeat }: Delivery,
    prefix?: readonly Entry[],
  ): Promise<Update<Run | undefined, Event>> {
    const input = this.observer.placed(given);
    const change = async (before: Run | undefined, at: number): Promise<Change<Run | undefined, Event>> => {
      insist?.(before);
      const basis = prefix ? foldRun(prefix) : before;
      const isDone = before && (prefix !== undefined || (isRepeat !== undefined && (await isRepeat(before))));
      const decided = isDone ? { input, events: [] } : await this.decide(basis, input, at);
      const goesOn = decided.events.length > 0 && !decided.events.some(isEnding);
      const snapshot = before && goesOn ? await this.snapshot(before) : undefined;
      return {
        snapshot,
        prefix,
        ...decided,
        consequences: async (run) => ({
          dispatches: [
            ...(run ? await this.outbox.owed(run, snapshot ?? before, input, deliveries > 1) : []),
            ...(await taskEventJobs(this.store.values, basis, { ...decided, at })),
          ],
          // An index that is rebuilt may find no earlier entry.
          listing: run && changedListing(run, snapshot ? undefined : before),
        }),
      };
    };
    const update = await this.ledger.update(id, change, { likelyNew: input.type === 'start' });

    this.observer.stepped(input, update);
    const { state: run, events, at } = update;
    if (!run) return update;
    if (events.length === 0) await this.redispatch(run, input);
    else await this.inform(run, numbered(events, at, run.seq - events.length));
    const repairs = events.length === 0 || deliveries > 1;
    // A worker may have handed over a result of the same attempt, and died.
    if (deliveries > 1 || (repairs && input.type === 'settle')) await this.resendTaskEvents(update, input);
    if (repairs || events.some(armsTimer)) await this.withdrawOvertaken(run);
    if (repairs && update.before) await this.requeueCalls(update.before);
    return update;
  }

  /** Dispatches again all that a run is owed, and the task events that followed from an attempt's result. */
  async repair(id: string, settled?: Attempt): Promise<void> {
    const run = await this.load(id);
    if (!run) return;
    await this.redispatch(run);
    if (settled) await this.resendTaskEvents({ before: run, events: [] }, { type: 'settle', ...settled });
    await this.withdrawOvertaken(run);
    await this.requeueCalls(run);
  }

  /** A run's journal, as far back as it is kept, or back to a snapshot before event `seq`. Empty if there is no such run. */
  async entries(id: string, seq = 0): Promise<Entry[]> {
    return RUN_ID.test(id) ? (await this.ledger.read(id, EMPTY_LOG, seq - 1)).entries : [];
  }

  /** The events after the bookmark's `seq` that are still kept. */
  async history(id: string, from = bookmarkAt(0)): Promise<{ events: HistoryEvent[]; next: Bookmark }> {
    const { entries, head, restarted } = await this.ledger.read(id, from.head, from.seq);
    if (restarted) throw runNotFound(id);
    let folded = from.folded;
    const events = entries.flatMap(({ snapshot, events, at }) => {
      const before = snapshot?.seq ?? folded;
      folded = before + events.length;
      return numbered(events, at, before).filter(({ seq }) => seq > from.seq);
    });
    return { events, next: { head, folded, seq: Math.max(from.seq, folded) } };
  }

  private async snapshot(run: Run): Promise<Run | undefined> {
    const snapshot = dueSnapshot(MACHINES, run, this.eventsBetweenSnapshots);
    if (!snapshot) return undefined;
    await this.broker.dispatch(await this.outbox.withdrawals(run));
    await noteIds(this.broker.blobs, run);
    return snapshot;
  }

  /**
   * A run hears no more from a child that it cancels, and a child that fails does not say what it did first.
   * So what such children have used, and the calls that they made, are looked up and recorded with the input.
   */
  private async decide(
    run: Run | undefined,
    input: Input,
    at: number,
  ): Promise<{ input: unknown; events: Event[] }> {
    const events = decide(MACHINES, run, { ...input, at });
    const unanswered = (events as KernelEvent[]).flatMap(({ type, data }) =>
      type === 'effect.cancelled' || type === 'child.failed' ? data.id : [],
    );
    const children = run?.pending.filter(({ kind, id }) => kind === 'child' && unanswered.includes(id)) ?? [];
    if (!run || children.length === 0) return { input, events };

    const spent: Record<string, Usage> = {};
    const childCalls: Record<string, CallRecord[]> = {};
    for (const { id } of children) {
      const child = childId(run.start.id, id);
      const [tree, calls] = await Promise.all([liveTree(this, child), toolCallsOf(this, child)]);
      spent[id] = tree.reduce((total, { usage }) => addUsage(total, usage), NO_USAGE);
      if (calls.length > 0) childCalls[id] = calls;
    }
    const informed = { ...input, spent, childCalls };
    return { input: informed, events: decide(MACHINES, run, { ...informed, at }) };
  }

  /** An input that decides nothing may be one whose entry was appended by a process that then died. */
  private async redispatch(run: Run, cause?: Input): Promise<void> {
    await this.broker.dispatch(await this.outbox.owed(await this.unheard(run), run, cause, true));
    if (run.end && !(await this.callers?.hasAnswered(run.start))) await this.inform(run, []);
  }

  private async requeueCalls(run: Run): Promise<void> {
    if (!run.pending.some(isQueued)) return;
    await new Promise<void>((resolve) => this.store.clock.after(REQUEUE_AFTER_MS, resolve));
    const now = await this.load(run.start.id);
    if (now) await this.broker.dispatch(await this.outbox.callsStillQueued(now, run));
  }

  /** The run without the requests that its parent is at work on, or the two would remind each other without end. */
  private async unheard(run: Run): Promise<Run> {
    const link = run.pending.some(({ kind }) => kind === 'request') ? run.start.parent : undefined;
    const parent = link && (await this.load(link.runId));
    if (!parent) return run;
    return { ...run, pending: run.pending.filter(({ id }) => !isConsidering(parent, link.effectId, id)) };
  }

  private async resendTaskEvents(
    { before, events }: Pick<Update<Run | undefined, Event>, 'before' | 'events'>,
    input: Pick<Input, 'type'>,
  ): Promise<void> {
    if (!before || (before.closedTasks.length === 0 && openTasks(before).length === 0)) return;
    const entries = await this.entries(before.start.id, before.snapshotSeq);
    const earlier = events.length > 0 ? entries.slice(0, -1) : entries;
    await this.broker.dispatch(await missedTaskEventJobs(this.store.values, earlier, input));
  }

  /** A later entry may have withdrawn a timer before our arming of it arrived, which would leave it armed. */
  private async withdrawOvertaken(run: Run): Promise<void> {
    const now = run.end ? undefined : await this.load(run.start.id);
    const withdrawals = now ? await this.outbox.withdrawals(now, run) : [];
    if (withdrawals.length > 0) await this.broker.dispatch(withdrawals);
  }

  private async inform(run: Run, events: readonly HistoryEvent[]): Promise<void> {
    const { callers } = this;
    if (!callers) return;
    for (const event of events) if (PROGRESS.test(event.type)) callers.tell(run.start, event);
    if (run.end && !run.start.parent) await callers.answer(run.start, viewRun(run));
  }
}

export function runNotFound(id: string): PawlError {
  return new PawlError('RUN_NOT_FOUND', `There is no run ${JSON.stringify(id)}.`);
}

function armsTimer({ type }: Event): boolean {
  return /^(timer\.armed|task\.(?!decided|expired)|call\.deferred|run\.forked)/.test(type);
}

function numbered(events: readonly Event[], at: number, after: number): HistoryEvent[] {
  const time = iso(at);
  return events.map(({ type, data }, index) => ({
    seq: after + index + 1,
    type,
    at: time,
    data: data as JsonObject,
  }));
}
