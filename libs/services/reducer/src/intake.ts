import { iso, NO_USAGE, PawlError, traceUnder, type Failure, type RunView, type Start } from '@pawl/kernel';
import {
  flowOf,
  idBySequence,
  invalidInput,
  parseStart,
  Unreadable,
  type Callers,
  type IntakeJob,
  type IntakeMessage,
  type IntakeRequest,
} from '@pawl/protocol';
import {
  callerConfinement,
  callerReaches,
  confineStart,
  Postponed,
  SignalsApi,
  StillNeeded,
  type Core,
  type Feed,
  type Settings,
} from '@pawl/runtime';
import { envelopeOf } from './envelope.ts';
import { FailedInputs } from './failed-inputs.ts';
import { IntakeIndex, type StartName } from './intake-index.ts';
import { requestIn } from './intake-request.ts';
import { schedulingOfIntake } from './intake-scheduling.ts';
import { StartLine } from './start-line.ts';
import type { IsWanted, Started, Starts } from './starts.ts';

type IntakeStart = IntakeRequest & { verb: 'start' };

/** The reducer's door for services on NATS: starts, cancels and messages on the public subjects. */
export class Intake {
  readonly feed: Feed<IntakeJob>;
  private readonly failures: FailedInputs;
  private readonly index: IntakeIndex;
  private readonly line: StartLine;

  constructor(
    private readonly core: Pick<
      Core,
      'broker' | 'runs' | 'conversations' | 'clock' | 'settings' | 'startGate'
    > &
      ConstructorParameters<typeof SignalsApi>[0],
    private readonly callers: Callers,
    private readonly starts: Starts,
  ) {
    const line = new StartLine(core.startGate, callers.intake.name, core.clock);
    this.line = line;
    this.failures = new FailedInputs(core);
    this.index = new IntakeIndex(callers, (message) => startIn(message, core.settings));
    this.feed = {
      sources: [callers.intake],
      slots: core.settings.slots.reducer,
      isCpuBound: true,
      schedulingOf: (job) => schedulingOfIntake(job, core.settings),
      envelopeOf: (job) => envelopeOf(job, (id) => this.originalId(id, job)),
      throttled: () => line.counts(),
    };
  }

  async handle(job: IntakeJob): Promise<void> {
    const request = requestIn(job);
    if (request.verb === 'cancel') return this.cancel(request, job);
    const originalId = await this.originalId(request.id, job);
    if (request.verb === 'message') return this.deliver(request, originalId, job);
    if (originalId !== request.id) return this.refuse(request, duplicateOf(originalId), job);

    const start = checked(request, this.core.settings);
    if ('code' in start) return this.refuse(request, start, job);
    await this.failures.guard(
      job,
      () => ({ type: 'start', runId: start.id }),
      () => this.start(start, request, job),
    );
  }

  private async start(start: Start, request: IntakeStart, job: IntakeJob): Promise<void> {
    const exists = async (): Promise<boolean> => (await this.core.runs.load(start.id)) !== undefined;
    const room = await this.line.admit(job, flowOf(start, this.core.settings.tenantKey), exists);
    const started = await this.startInOrder(start, job)
      .catch((error: unknown) => this.starts.recoverStart(start, error, job, this.isQueuedBy(job)))
      .finally(() => room?.close());
    if ('refusal' in started) return this.refuse(request, started.refusal, job);
    if ('run' in started && started.repeated && started.run.end)
      await this.core.broker.dispatch([
        await this.callers.resultReply(request, this.core.runs.view(started.run)),
      ]);
  }

  /** The id of the message that this one repeats, or else its own. Without an `id`, a repeat is known by its `Nats-Msg-Id`. */
  private async originalId(id: string, message: IntakeMessage): Promise<string> {
    if (message.messageId === undefined || id !== idBySequence(message)) return id;
    return idBySequence({ ...message, sequence: await this.callers.claimMessageId(message) });
  }

  /** One that nobody waits for yet comes again, like any job that fails, and in the end is a dead letter. */
  private async deliver(
    { request, reply: { caller } }: IntakeRequest & { verb: 'message' },
    id: string,
    job: IntakeJob,
  ): Promise<void> {
    const may = (start: Start): boolean => callerReaches(caller, start, this.core.settings);
    const { runs } = await new SignalsApi(this.core)
      .sendMessage({ ...request, id }, { name: caller, groups: [], may })
      .catch((error: unknown) => {
        // Any other fault is that of a run which waits for the message.
        if (!(error instanceof PawlError)) throw new StillNeeded(error);
        throw error.code === 'INVALID_INPUT' ? new Unreadable(error.message) : error;
      });
    if (runs.length > 0) return;
    // It may have overtaken the start of its run, which waits for its turn or for room.
    for await (const _ of this.startsBefore(job, () => true))
      throw new Postponed({ over: (signal) => this.line.waitBehind(signal), leave: () => undefined });
    throw new Error('No run that this caller may reach waits for the message.');
  }

  private async cancel({ id, reply: { caller } }: IntakeRequest, job: IntakeJob): Promise<void> {
    const { runs, settings } = this.core;
    const cancelIfReachable = async (): Promise<boolean> => {
      if (!(await runs.load(id))) {
        for await (const [start, message] of this.startsBefore(job, (earlier) => earlier.id === id))
          await this.startInOrder(start, message);
      }
      const run = await runs.load(id);
      if (!run || !callerReaches(caller, { ...run.start, context: run.context }, settings)) return false;
      await runs.apply(id, { type: 'cancel', by: caller });
      return true;
    };
    if (!(await this.failures.guard(job, () => ({ type: 'cancel', runId: id }), cancelIfReachable)))
      throw new Unreadable(`There is no run ${id} that this caller may cancel.`);
  }

  private async startInOrder(start: Start, message: IntakeMessage): Promise<Started> {
    const started = await this.starts.startInOrder(
      start,
      (id) => this.waitingIn(id, message),
      this.isQueuedBy(message),
    );
    this.index.forget(message);
    return started;
  }

  /** For the start in this message, or one that came before it. */
  private isQueuedBy(message: IntakeMessage): IsWanted {
    return async ({ id }) => {
      if (id === requestIn(message).id) return (await this.index.read(message.sequence)) !== undefined;
      for await (const _ of this.startsBefore(message, (earlier) => earlier.id === id)) return true;
      return false;
    };
  }

  private async *waitingIn(conversationId: string, later: IntakeMessage): AsyncGenerator<Start> {
    const isInConversation = (start: StartName): boolean => start.conversationId === conversationId;
    for await (const [start, message] of this.startsBefore(later, isInConversation)) {
      yield start;
      // The reducer asks for the next one only when it has recorded this one.
      this.index.forget(message);
    }
  }

  private async *startsBefore(
    later: IntakeMessage,
    isWanted: (start: StartName) => boolean,
  ): AsyncGenerator<[Start, IntakeMessage]> {
    for await (const message of this.index.before(later, isWanted)) {
      const start = startIn(message, this.core.settings);
      if (!start) continue;
      if ((await this.originalId(start.id, message)) === start.id) yield [start, message];
    }
  }

  private async refuse(request: IntakeStart, error: Failure, { sequence }: IntakeJob): Promise<void> {
    const { id, type, reply } = request;
    const now = iso(this.core.clock.now());
    const failed: RunView = {
      id,
      type,
      status: 'failed',
      startedBy: reply.caller,
      createdAt: now,
      endedAt: now,
      usage: NO_USAGE,
      error,
    };
    await this.callers.refuse(request, failed, {
      sequence,
      taken: (await this.core.runs.load(id)) !== undefined,
    });
  }
}

function duplicateOf(id: string): Failure {
  return {
    code: 'DUPLICATE_START',
    message: `This start has the Nats-Msg-Id of run ${id}. Read that run's result.`,
  };
}

function checked({ id, request, reply, trace, flaw }: IntakeStart, settings: Settings): Start | Failure {
  if (flaw !== undefined) return invalidInput(flaw).failure;
  const { confinement, refusal } = callerConfinement(reply.caller, settings);
  if (refusal) return refusal;
  try {
    const start = { ...parseStart(request), id, startedBy: reply.caller, reply, trace: traceUnder(trace) };
    return confineStart(start, confinement);
  } catch (error) {
    if (error instanceof PawlError) return error.failure;
    throw error;
  }
}

function startIn(message: IntakeMessage, settings: Settings): Start | undefined {
  try {
    const request = requestIn(message);
    const start = request.verb === 'start' ? checked(request, settings) : undefined;
    return start && 'code' in start ? undefined : start;
  } catch (error) {
    if (error instanceof Unreadable) return undefined;
    throw error;
  }
}
