import {
  cut,
  LIMITS,
  messageOf,
  PawlError,
  sameStart,
  startConflict,
  type Admission,
  type Entry,
  type Failure,
  type Input,
  type Run,
  type Start,
} from '@pawl/kernel';
import { Unavailable, type Job } from '@pawl/ports';
import { encodeTombstone, type ForkOrder } from '@pawl/protocol';
import { isHopeless, isStartQueued, KeyedMutex, queuedInConversation, type BaseCore } from '@pawl/runtime';
import type { ConversationLine } from './conversation-line.ts';
import type { ForkPlan, Forks } from './forks.ts';

/**
 * `repeated` says that a run with the same id and the same start was already there. `stale` says that another
 * delivery of the request made a run, which has since been deleted.
 */
export type Started = { run: Run; repeated: boolean } | { refusal: Failure } | { stale: true };

/** Whether a start may take the id of a deleted run. That of a root may while its request is unacknowledged. */
export type IsWanted = (start: Start) => Promise<boolean>;

/** Makes runs, from starts and from forks. */
export class Starts {
  private readonly mutex = new KeyedMutex();

  constructor(
    private readonly core: Pick<BaseCore, 'broker' | 'values' | 'clock' | 'runs' | 'admissions'>,
    private readonly forks: Forks,
    private readonly line: ConversationLine,
  ) {}

  /** Creates the run, unless a run has its id. */
  async start(start: Start, isWanted?: IsWanted): Promise<Started> {
    const { runs, admissions } = this.core;
    const { id, conversationId } = start;

    // Admission can found a conversation, which a refused or repeated start must not do.
    const { state: existing, head } = conversationId === undefined ? {} : await runs.current(id);
    if (!existing && head?.sequence && (await isWanted?.(start)) === false) return { stale: true };
    if (existing && !sameStart(existing.start, start)) return { refusal: startConflict(id) };

    const admit = (): Promise<Admission> => admissions.admit(start, isWanted && (() => isWanted(start)));
    const started = existing
      ? { run: existing, repeated: true }
      : await this.record(start, { type: 'start', start, admission: await admit() }, isWanted);
    if (conversationId !== undefined && 'run' in started && !started.run.end)
      await this.line.join(conversationId, started.run.start);
    return started;
  }

  /**
   * Reducers take jobs side by side, so a start in a conversation first records those that were accepted before it.
   * Whoever holds their jobs then finds them done. `waitingIn` gives the unacknowledged ones, oldest first.
   */
  startInOrder(
    start: Start,
    waitingIn: (conversationId: string) => AsyncIterable<Start>,
    isWanted?: IsWanted,
  ): Promise<Started> {
    const { id, conversationId } = start;
    if (conversationId === undefined) return this.start(start, isWanted);
    return this.mutex.run(conversationId, async () => {
      for await (const earlier of waitingIn(conversationId)) {
        if (earlier.id === id) break;
        await this.start(earlier, isWanted);
      }
      return this.start(start, isWanted);
    });
  }

  /**
   * Takes the error of a start, and throws it again unless the job has had all its tries. The start is then tried by
   * itself, since the fault may be an earlier start's. If that fails too, the run is recorded as failed.
   */
  async recoverStart(start: Start, error: unknown, job: Job, isWanted: IsWanted): Promise<Started> {
    const { runs } = this.core;
    if (!isHopeless(error, job)) throw error;
    try {
      return await this.start(start, isWanted);
    } catch (cause) {
      if (!isHopeless(cause, job) || (await runs.load(start.id))) throw cause;
      const message = cut(`The run could not be started: ${messageOf(cause)}`, LIMITS.errorChars);
      const admission = { ok: false, error: { code: 'START_FAILED', message } } as const;
      return this.record(start, { type: 'start', start, admission }, isWanted);
    }
  }

  readonly isQueued: IsWanted = (start) => isStartQueued(this.core, start);

  startFromQueue(start: Start, isWanted?: IsWanted): Promise<Started> {
    return this.startInOrder(
      start,
      (conversationId) => queuedInConversation(this.core, conversationId),
      isWanted,
    );
  }

  async fork(id: string, order: ForkOrder, jobKey?: string): Promise<Started> {
    const { broker } = this.core;
    let plan: ForkPlan;
    try {
      plan = await this.forks.plan(id, order);
    } catch (error) {
      if (!(error instanceof PawlError) || error instanceof Unavailable) throw error;
      // Another delivery may have copied the source before it was erased.
      if (error.code === 'RUN_NOT_FOUND') await this.fence(id);
      return { refusal: error.failure };
    }
    return this.create(
      plan,
      broker && jobKey ? () => broker.queues.holds('reducer.inputs', jobKey) : undefined,
    );
  }

  /** Turns down any append that is under way to make this run, by a new tombstone. */
  async fence(id: string): Promise<void> {
    const { broker, runs, clock } = this.core;
    const { state, head } = await runs.current(id);
    if (broker && !state) await broker.journal.retire(`run.${id}`, head, encodeTombstone(clock.now()));
  }

  async create({ start, from }: ForkPlan, isWanted?: IsWanted): Promise<Started> {
    return from ? this.record(start, from.input, isWanted, from.prefix) : this.start(start, isWanted);
  }

  private async record(
    start: Start,
    input: Input,
    isWanted?: IsWanted,
    prefix?: readonly Entry[],
  ): Promise<Started> {
    const options = { prefix, isWanted: isWanted && (() => isWanted(start)) };
    const { state, before, isStale } = await this.core.runs.apply(start.id, input, options);
    if (isStale) return { stale: true };
    if (!state || !sameStart(state.start, start)) return { refusal: startConflict(start.id) };
    return { run: state, repeated: before !== undefined };
  }
}
