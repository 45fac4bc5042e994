import {
  commandRefusal,
  signalRefusal,
  type CancelInput,
  type CommandInput,
  type Failure,
  type Outcome,
  type Run,
  type SignalInput,
} from '@pawl/kernel';
import type { Job } from '@pawl/ports';
import { schedulingOfReducerJob, targetOfReducerJob, type ReducerJob } from '@pawl/protocol';
import {
  firstAnswer,
  isHopeless,
  MACHINES,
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
import { Children } from './children.ts';
import { ConversationLine } from './conversation-line.ts';
import { claimRefusal, ExternalResults } from './external-results.ts';
import { FailedInputs } from './failed-inputs.ts';
import { Forks } from './forks.ts';
import { callOwnTool, type OwnToolsCore } from './own-tools.ts';
import { PausedCalls } from './paused-calls.ts';
import { Starts, type Started } from './starts.ts';

const UNUSABLE: Outcome = {
  ok: false,
  error: { code: 'RESULT_UNUSABLE', message: 'The result could not be used, and is now a dead letter.' },
  retry: 'slow',
};

/** Carries runs forward, one input at a time. It keeps nothing that another replica would need. */
export class Reducer implements LocalReducer {
  readonly starts: Starts;
  private readonly children: Children;
  private readonly failures: FailedInputs;
  private readonly results: ExternalResults;
  private readonly pausedCalls: PausedCalls;
  private readonly line: ConversationLine;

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
    const forks = new Forks(core);
    this.starts = new Starts(core, forks, this.line);
    this.children = new Children(core, forks, this.starts);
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

  async reduce({ runId, input, replyTo }: ReducerJob): Promise<Failure | undefined> {
    switch (input.type) {
      case 'fork':
        return refusalOf(await this.starts.fork(runId, input.fork, replyTo));
      case 'start':
        if (!input.start.parent)
          return refusalOf(
            await this.starts.startFromQueue(
              input.start,
              replyTo === undefined ? undefined : this.starts.isQueued,
            ),
          );
        await this.children.start(input.start, input.start.parent);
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
    const decoded = await this.results.decode(job.body);
    const { input, replyTo } = decoded;
    const refusal = await this.reduce(decoded).catch(async (error: unknown) => {
      if (input.type !== 'start' || input.start.parent) throw error;
      return refusalOf(await this.starts.recoverStart(input.start, error, job, this.starts.isQueued));
    });
    await reply(this.core.store, replyTo, refusal);
  }

  private async cancel(id: string, input: CancelInput): Promise<void> {
    const queued = input.abandoned ? undefined : await queuedStartOf(this.core, id);
    if (queued) await this.starts.startFromQueue(queued, this.starts.isQueued);
    await this.core.runs.apply(id, input);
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

function refusalOf(started: Started): Failure | undefined {
  return 'refusal' in started ? started.refusal : undefined;
}
