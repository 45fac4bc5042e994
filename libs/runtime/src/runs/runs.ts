import {
  addUsage,
  childId,
  decide,
  NO_USAGE,
  dueSnapshot,
  foldEntry,
  isEnding,
  iso,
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
  type RunView,
  type Usage,
} from '@pawl/kernel';
import { EMPTY_LOG, type Blobs, type Head, type Reply } from '@pawl/ports';
import type { Callers } from '@pawl/protocol';
import { Ledger, type Change, type Store, type Update } from '../journal/ledger.ts';
import { KeyedMutex } from '../keyed-mutex.ts';
import type { Observer } from '../observability/observer.ts';
import { isSpentTick } from '../schedules/schedule-state.ts';
import { toolCallsOf } from './child-calls.ts';
import { changedListing } from './listing.ts';
import { liveTree } from './live-tree.ts';
import { foldRun, MACHINES } from './machines.ts';
import type { Outbox } from './outbox.ts';
import { noteIds } from './repeats.ts';
import { withSearchKeys } from './search-keys.ts';
import { taskEventJobs } from './task-events.ts';

/** The events that callers on NATS hear of as they happen. */
const PROGRESS =
  /^(agent\.(turn|refused)|workflow\.left|process\.left|case\.moved|tool\.|child\.|task\.|call\.(deferred|paused|resumed)|message\.|run\.(warned|interrupted|merged))/;

interface ApplyOptions {
  /** For a fork: the entries that its input is decided on. */
  readonly prefix?: readonly Entry[];
  /** Whether the run has had this input before, which its state may no longer show. Then nothing is decided. */
  readonly isRepeat?: (run: Run) => Promise<boolean>;
  /** Asked before a run is made over a tombstone. False if the input may be what made the deleted run. */
  readonly isWanted?: () => Promise<boolean>;
}

interface Applied extends Update<Run | undefined, Event> {
  /** The input would have made a run again that was deleted, and so decided nothing. */
  readonly isStale: boolean;
}

/** What a child and its descendants have used and done. */
interface ChildReport {
  readonly usage: Usage;
  readonly calls: CallRecord[];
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

/** The journals of runs. Every input takes the one path in `apply`: fold, decide, commit. */
export class Runs {
  private readonly ledger: Ledger<Run | undefined>;
  private readonly coldLoads = new KeyedMutex();

  constructor(
    private readonly store: Store & { readonly blobs: Blobs },
    private readonly outbox: Outbox,
    private readonly callers: Callers | undefined,
    private readonly observer: Observer,
    private readonly searchKeys: readonly string[],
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
    if (!RUN_ID.test(id)) return undefined;
    // Those who ask at once for a run that is not cached would each decode a copy of all of it.
    return this.peek(id) ? this.ledger.load(id) : this.coldLoads.run(id, () => this.ledger.load(id));
  }

  /** The run, and the head of its log. A head without a run is a tombstone, unless the log is empty. */
  current(id: string): Promise<{ state: Run | undefined; head: Head }> {
    return this.ledger.current(id);
  }

  /** The run as this process last saw it, if it remembers. */
  peek(id: string): Run | undefined {
    return this.ledger.peek(id);
  }

  /** The run as its callers see it, with its tenant and its search keys. */
  view(run: Run): RunView {
    return withSearchKeys(viewRun(run), run.context, this.searchKeys);
  }

  /** Decides on an input, and commits the entry together with all that it sets going. */
  async apply(id: string, given: Input, { prefix, isRepeat, isWanted }: ApplyOptions = {}): Promise<Applied> {
    const input = this.observer.placed(given);
    let isStale = false;
    const reports = new Map<string, ChildReport>();
    const change = async (
      before: Run | undefined,
      at: number,
      head: Head,
    ): Promise<Change<Run | undefined, Event>> => {
      const basis = prefix ? foldRun(prefix) : before;
      const isDone = before && (prefix !== undefined || (isRepeat !== undefined && (await isRepeat(before))));
      isStale =
        !before &&
        ((head.sequence > 0 && (await isWanted?.()) === false) ||
          (input.type === 'start' && (await isSpentTick(this.store, input.start))));
      const decided =
        isDone || isStale ? { input, events: [] } : await this.decide(basis, input, at, reports);
      const goesOn = decided.events.length > 0 && !decided.events.some(isEnding);
      const snapshot = before && goesOn ? await this.snapshot(before) : undefined;
      return {
        snapshot,
        prefix,
        ...decided,
        consequences: async (run, weight) => ({
          dispatches: run
            ? [
                ...(await this.outbox.dispatchesFor(run, snapshot ?? before, input, weight)),
                ...(await taskEventJobs(this.store.values, basis, { ...decided, at })),
                ...(await this.lastReplies(run, { events: decided.events, at })),
              ]
            : [],
          // An index that is rebuilt may find no earlier entry.
          listing: run && changedListing(run, snapshot ? undefined : before, this.searchKeys),
        }),
      };
    };
    const update = await this.ledger.update(id, change, { likelyNew: input.type === 'start' });

    this.observer.stepped(input, update);
    const { state: run } = update;
    if (this.callers && run && !sendsEventsWithResult(run)) {
      for (const event of progressOf(run, update)) this.callers.tell(run.start, event);
    }
    return { ...update, isStale };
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
    return { events: await this.shown(id, events), next: { head, folded, seq: Math.max(from.seq, folded) } };
  }

  /** Those of a run's events that its history shows. */
  shown(_id: string, events: HistoryEvent[]): Promise<HistoryEvent[]> {
    return Promise.resolve(events);
  }

  private async snapshot(run: Run): Promise<Run | undefined> {
    const snapshot = dueSnapshot(MACHINES, run, this.eventsBetweenSnapshots);
    if (snapshot) await noteIds(this.store.blobs, run);
    return snapshot;
  }

  /**
   * A run hears no more from a child that it cancels, and a child that fails does not say what it did first.
   * So what such children have used, and the calls that they made, are looked up and recorded with the input.
   * `reports` keeps that for another try, so that a slow look at a large tree does not lose every race to append.
   */
  private async decide(
    run: Run | undefined,
    input: Input,
    at: number,
    reports: Map<string, ChildReport>,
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
      const report = reports.get(id) ?? (await this.reportOf(childId(run.start.id, id)));
      reports.set(id, report);
      spent[id] = report.usage;
      if (report.calls.length > 0) childCalls[id] = report.calls;
    }
    const informed = { ...input, spent, childCalls };
    return { input: informed, events: decide(MACHINES, run, { ...informed, at }) };
  }

  private async reportOf(child: string): Promise<ChildReport> {
    const [tree, calls] = await Promise.all([liveTree(this, child), toolCallsOf(this, child)]);
    return { usage: tree.reduce((total, { usage }) => addUsage(total, usage), NO_USAGE), calls };
  }

  /** What the last entry of a root run sends to its caller on NATS. */
  private async lastReplies(run: Run, entry: Pick<Entry, 'events' | 'at'>): Promise<Reply[]> {
    const { callers } = this;
    if (!callers || !run.end || run.start.parent) return [];
    const events = sendsEventsWithResult(run) ? progressOf(run, entry) : [];
    return [
      ...events.map((event) => callers.eventReply(run.start, event)),
      await callers.resultReply(run.start, this.view(run)),
    ];
  }
}

export function runNotFound(id: string): PawlError {
  return new PawlError('RUN_NOT_FOUND', `There is no run ${JSON.stringify(id)}.`);
}

/** A caller stops listening at the result, so the events of the last entry must not be overtaken by it. */
function sendsEventsWithResult({ start, end }: Run): boolean {
  return end !== undefined && start.reply !== undefined && !start.parent;
}

function progressOf(run: Run, { events, at }: Pick<Entry, 'events' | 'at'>): HistoryEvent[] {
  return numbered(events, at, run.seq - events.length).filter(({ type }) => PROGRESS.test(type));
}

export function numbered(events: readonly Event[], at: number, after: number): HistoryEvent[] {
  const time = iso(at);
  return events.map(({ type, data }, index) => ({
    seq: after + index + 1,
    type,
    at: time,
    data: data as JsonObject,
  }));
}
