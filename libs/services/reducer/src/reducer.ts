import {
  commandRefusal,
  cut,
  findPending,
  isAgentRun,
  LIMITS,
  messageOf,
  PawlError,
  sameStart,
  signalRefusal,
  startConflict,
  type CommandInput,
  type SignalInput,
  type CancelInput,
  type Entry,
  type Failure,
  type Input,
  type Outcome,
  type Parent,
  type Pending,
  type Run,
  type Start,
} from '@pawl/kernel';
import { Unavailable, type Job } from '@pawl/ports';
import {
  decodeReducerJob,
  encodeTombstone,
  schedulingOfReducerJob,
  targetOfReducerJob,
  type ForkOrder,
  type ReducerJob,
} from '@pawl/protocol';
import {
  ancestorsOf,
  firstAnswer,
  isCutOff,
  isHopeless,
  KeyedMutex,
  MACHINES,
  queuedInConversation,
  queuedStartOf,
  reply,
  requireBroker,
  runNotFound,
  StillNeeded,
  type BaseCore,
  type CoreOf,
  type Feed,
  type FirstAnswer,
  type LocalReducer,
} from '@pawl/runtime';
import { ConversationLine } from './conversation-line.ts';
import { claimRefusal, ExternalResults } from './external-results.ts';
import { FailedInputs } from './failed-inputs.ts';
import { Forks, type ForkPlan } from './forks.ts';
import { callOwnTool, type OwnToolsCore } from './own-tools.ts';
import { PausedCalls } from './paused-calls.ts';

/**
 * `repeated` says that a run with the same id and the same start was already there. `stale` says that another
 * delivery of the request made a run, which has since been deleted.
 */
export type Started = { run: Run; repeated: boolean } | { refusal: Failure } | { stale: true };

/** Whether a start may take the id of a deleted run. That of a root may while its request is unacknowledged. */
export type IsWanted = (start: Start) => Promise<boolean>;

const MAX_DESCENDANTS = 10_000;

const UNUSABLE: Outcome = {
  ok: false,
  error: { code: 'RESULT_UNUSABLE', message: 'The result could not be used, and is now a dead letter.' },
  retry: 'slow',
};

/** Carries runs forward, one input at a time. It keeps nothing that another replica would need. */
export class Reducer implements LocalReducer {
  private readonly failures: FailedInputs;
  private readonly forks: Forks;
  private readonly results: ExternalResults;
  private readonly pausedCalls: PausedCalls;
  private readonly line: ConversationLine;
  private readonly mutex = new KeyedMutex();

  constructor(
    private readonly core: Pick<
      BaseCore,
      | 'store'
      | 'broker'
      | 'values'
      | 'clock'
      | 'runs'
      | 'admissions'
      | 'conversations'
      | 'transcripts'
      | 'settings'
      | 'registry'
    > &
      CoreOf<typeof PausedCalls> &
      OwnToolsCore,
  ) {
    this.failures = new FailedInputs(core);
    this.line = new ConversationLine(core);
    this.forks = new Forks(core);
    this.results = new ExternalResults(core);
    this.pausedCalls = new PausedCalls(core);
  }

  get feed(): Feed {
    const { broker, settings } = requireBroker(this.core, 'queues');
    return {
      sources: [broker.queues.source('reducer.inputs')],
      slots: settings.slots.reducer,
      isCpuBound: true,
      schedulingOf: ({ body }) => schedulingOfReducerJob(body),
    };
  }

  async handle(job: Job): Promise<void> {
    try {
      await this.failures.guard(
        job,
        () => targetOfReducerJob(job.body),
        () => this.reduceAndReply(job),
      );
    } catch (error) {
      if (isHopeless(error, job)) await this.replaceUnusableResult(job);
      throw error;
    }
  }

  /** Creates the run, unless a run has its id. */
  async start(start: Start, isWanted?: IsWanted): Promise<Started> {
    const { runs, admissions } = this.core;
    const { id, conversationId } = start;

    // Admission can found a conversation, which a refused start must not do.
    const { state: existing, head } = conversationId === undefined ? {} : await runs.current(id);
    if (!existing && head?.sequence && (await isWanted?.(start)) === false) return { stale: true };
    if (existing && !sameStart(existing.start, start)) return { refusal: startConflict(id) };

    const admission = await admissions.admit(start);
    const started = await this.record(start, { type: 'start', start, admission }, isWanted);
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

  async reduce({ runId, input, replyTo }: ReducerJob): Promise<Failure | undefined> {
    switch (input.type) {
      case 'fork':
        return refusalOf(await this.fork(runId, input.fork, replyTo));
      case 'start':
        if (!input.start.parent)
          return refusalOf(
            await this.startFromQueue(input.start, replyTo === undefined ? undefined : this.hasQueuedStart),
          );
        await this.startChild(input.start, input.start.parent);
        return undefined;
      case 'leave':
        await this.line.leave(runId, input);
        return undefined;
      case 'asked':
        await this.line.answerQuestion(runId);
        return undefined;
      case 'own-call':
        await callOwnTool(this.core, runId, input);
        return undefined;
      case 'repair':
        return undefined;
      case 'cancel':
        await this.cancel(runId, input);
        return undefined;
      case 'command':
      case 'signal':
        return this.applyOnce(runId, input);
      case 'pause-changed':
        await this.pausedCalls.applyChange(input.target);
        return undefined;
      case 'resume':
        await this.pausedCalls.resume(runId);
        return undefined;
      case 'claim-call':
        await this.pausedCalls.holdBeforeClaim(runId, input);
        return claimRefusal((await this.core.runs.apply(runId, input)).state, input);
      case 'settle':
        await this.results.apply(runId, input);
        return undefined;
      default:
        await this.core.runs.apply(runId, input);
        return undefined;
    }
  }

  /** Gives the refusal, if there is one. An input whose id the run has had before gets the answer that it got then. */
  private async applyOnce(id: string, input: SignalInput | CommandInput): Promise<Failure | undefined> {
    let first: FirstAnswer | undefined;
    const isRepeat = async (run: Run): Promise<boolean> =>
      (first = await firstAnswer(this.core.store.blobs, run, input)) !== undefined;
    const { state, events } = await this.core.runs.apply(id, input, { isRepeat });
    if (!state) return runNotFound(id).failure;
    if (first) return first.error;
    if (input.type === 'command') return commandRefusal(state, input.commandId);
    return events.length > 0 ? undefined : signalRefusal(MACHINES[state.start.type], state, input);
  }

  private async reduceAndReply(job: Job): Promise<void> {
    const decoded = await decodeReducerJob(this.core.values, job.body);
    const { input, replyTo } = decoded;
    const refusal = await this.reduce(decoded).catch(async (error: unknown) => {
      if (input.type !== 'start' || input.start.parent) throw error;
      return refusalOf(await this.recoverStart(input.start, error, job, this.hasQueuedStart));
    });
    await reply(this.core.store, replyTo, refusal);
  }

  private readonly hasQueuedStart: IsWanted = async ({ id }) =>
    (await queuedStartOf(this.core, id)) !== undefined;

  private startFromQueue(start: Start, isWanted?: IsWanted): Promise<Started> {
    return this.startInOrder(
      start,
      (conversationId) => queuedInConversation(this.core, conversationId),
      isWanted,
    );
  }

  private async cancel(id: string, input: CancelInput): Promise<void> {
    const queued = input.abandoned ? undefined : await queuedStartOf(this.core, id);
    if (queued) await this.startFromQueue(queued, this.hasQueuedStart);
    await this.core.runs.apply(id, input);
  }

  /**
   * A parent's cancel can overtake its child's start and find nothing, so the child looks for itself. It then
   * records its end even if it never began, or an earlier delivery's append could still land and begin it.
   */
  private async startChild(start: Start, { runId, effectId, rootId }: Parent): Promise<void> {
    const { runs } = this.core;
    const ancestors = await ancestorsOf(runs, start);
    // A root ends before its tree is deleted, so under one that goes on, a tombstone is that of an earlier tree.
    const isWanted = async (): Promise<boolean> => {
      const root = await runs.load(rootId);
      return root !== undefined && !root.end && root.createdAt === ancestors[0]?.createdAt;
    };
    const abandon = async (recordsEnd: boolean): Promise<void> => {
      const input = { type: 'cancel', abandoned: true, ...(recordsEnd && { start }) } as const;
      const { state } = await runs.apply(start.id, input, { isWanted });
      if (recordsEnd && !state) await this.fence(start.id);
    };
    const before = ancestors.find((run) => run.start.id === runId);
    const effect = before && findPending(before, effectId);
    if (effect && (isCutOff(start.id, ancestors) || !(await this.fitsInTree(start.id, ancestors)))) {
      // The parent need not be told, since its own cancel is on its way.
      return abandon(true);
    }
    if (effect) await this.create(await this.forks.planChild(start, effect), isWanted);

    const parent = effect ? await runs.load(runId) : before;
    const awaited = parent && findPending(parent, effectId);
    if (awaited) return this.deliverAnswers(start.id, awaited);
    // A parent that has expired, or whose id is now another run's, must get no new child.
    await abandon(parent?.abandoned.some(({ id }) => id === effectId) ?? false);
  }

  /**
   * Counts a new run against the limit of its tree. A workflow, a process or a case may go on for ever, so under such
   * a root each child has a tree of its own. The top of a tree knows its own children without being told.
   */
  private async fitsInTree(runId: string, ancestors: readonly Run[]): Promise<boolean> {
    const { runs, settings } = this.core;
    const [root] = ancestors;
    const [top, below] = root && isAgentRun(root.start.type) ? ancestors : ancestors.slice(1);
    const limit = settings.maxDescendants ?? MAX_DESCENDANTS;
    if (!top || (!below && top.children.length + (top.deeperDescendants ?? 0) <= limit)) return true;
    // A start may be delivered again.
    if (await runs.load(runId)) return true;
    return !(await runs.apply(top.start.id, { type: 'descendant', runId, limit })).state?.end;
  }

  /** A forked parent may answer a child's request before the child's own fork exists, and that answer finds no run. */
  private async deliverAnswers(childId: string, { inherited, dialogue }: Pending): Promise<void> {
    if (!inherited) return;
    for (const { id: effectId, outcome } of dialogue?.requests ?? []) {
      if (outcome) await this.core.runs.apply(childId, { type: 'settle', effectId, attempt: 1, outcome });
    }
  }

  private async fork(id: string, order: ForkOrder, jobKey?: string): Promise<Started> {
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
  private async fence(id: string): Promise<void> {
    const { broker, runs, clock } = this.core;
    const { state, head } = await runs.current(id);
    if (broker && !state) await broker.journal.retire(`run.${id}`, head, encodeTombstone(clock.now()));
  }

  private async create({ start, from }: ForkPlan, isWanted?: IsWanted): Promise<Started> {
    return from ? this.record(start, from.input, isWanted, from.prefix) : this.start(start, isWanted);
  }

  private async record(
    start: Start,
    input: Input,
    isWanted?: IsWanted,
    prefix?: readonly Entry[],
  ): Promise<Started> {
    const last = { wasWanted: true };
    const look = isWanted && (async () => (last.wasWanted = await isWanted(start)));
    const update = await this.core.runs.apply(start.id, input, { prefix, isWanted: look });
    return last.wasWanted ? judged(start, update) : { stale: true };
  }

  /** Fails the attempt whose result is about to become a dead letter, so that its run shows an incident and tries again. */
  private async replaceUnusableResult(job: Job): Promise<void> {
    const target = targetOfReducerJob(job.body);
    if (target?.type !== 'settle') return;
    const { runId, effectId = '', attempt = 0 } = target;
    await this.results
      .apply(runId, { type: 'settle', effectId, attempt, outcome: UNUSABLE })
      .catch((error: unknown) => {
        throw new StillNeeded(error);
      });
  }
}

function judged(start: Start, { state, before }: { state?: Run; before?: Run }): Started {
  if (!state || !sameStart(state.start, start)) return { refusal: startConflict(start.id) };
  return { run: state, repeated: before !== undefined };
}

function refusalOf(started: Started): Failure | undefined {
  return 'refusal' in started ? started.refusal : undefined;
}
