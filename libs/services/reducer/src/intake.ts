import {
  iso,
  NO_USAGE,
  PawlError,
  traceUnder,
  viewRun,
  type Failure,
  type RunView,
  type Start,
} from '@pawl/kernel';
import {
  decodeIntake,
  idBySequence,
  invalidInput,
  parseStart,
  Unreadable,
  type Callers,
  type IntakeJob,
  type IntakeMessage,
  type IntakeRequest,
} from '@pawl/protocol';
import { KeyedMutex, reaches, SignalsApi, type Core, type Feed } from '@pawl/runtime';
import type { Reducer, Started } from './reducer.ts';
import { StartLine } from './start-line.ts';

type IntakeStart = IntakeRequest & { verb: 'start' };

/** How often a message is tried before it waits for a full backlog: for about four seconds. */
const EARLY_DELIVERIES = 5;

/** The reducer's door for services on NATS: starts, cancels and messages on the public subjects. */
export class Intake {
  readonly feed: Feed<IntakeJob>;
  private readonly mutex = new KeyedMutex();
  private readonly line?: StartLine;

  constructor(
    private readonly core: Pick<Core, 'runs' | 'clock' | 'settings' | 'backlogBound'> &
      ConstructorParameters<typeof SignalsApi>[0],
    private readonly callers: Callers,
    private readonly reducer: Reducer,
  ) {
    const line = core.backlogBound && new StartLine(core.backlogBound, callers.intake.name, core.clock);
    this.line = line;
    this.feed = {
      sources: [callers.intake],
      slots: core.settings.slots.reducer,
      throttled: line && (() => line.counts()),
    };
  }

  async handle(job: IntakeJob): Promise<void> {
    const request = decodeIntake(job);
    if (request.verb === 'cancel') return this.cancel(request, job);
    const originalId = await this.originalId(request.id, job);
    if (request.verb === 'message') return this.deliver(request, originalId, job);
    if (originalId !== request.id) return this.refuse(request, duplicateOf(originalId), job);

    const start = checked(request);
    if ('code' in start) return this.refuse(request, start, job);
    const exists = async (): Promise<boolean> => (await this.core.runs.load(start.id)) !== undefined;
    const room = this.line && (await this.line.admit(job, exists));
    const started = await this.startInOrder(start, job).finally(() => room?.close());
    if ('refusal' in started) return this.refuse(request, started.refusal, job);
    if (started.repeated && started.run.end)
      await this.core.broker.dispatch([await this.callers.resultReply(request, viewRun(started.run))]);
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
    const may = ({ startedBy }: Start): boolean => reaches(caller, startedBy, this.core.settings);
    const { runs } = await new SignalsApi(this.core)
      .sendMessage({ ...request, id }, { name: caller, groups: [], may })
      .catch((error: unknown) => {
        throw error instanceof PawlError && error.code === 'INVALID_INPUT'
          ? new Unreadable(error.message)
          : error;
      });
    if (runs.length > 0) return;
    // Its run may be among the starts that wait for room, so it keeps its last deliveries for after them.
    if (job.deliveries >= EARLY_DELIVERIES)
      (await this.line?.admit(job, () => Promise.resolve(false)))?.close();
    throw new Error('No run that this caller may reach waits for the message.');
  }

  private async cancel({ id, reply: { caller } }: IntakeRequest, job: IntakeJob): Promise<void> {
    const { runs } = this.core;
    if (!(await runs.load(id))) {
      for await (const [start, message] of this.startsBefore(job))
        if (start.id === id) await this.startInOrder(start, message);
    }
    const run = await runs.load(id);
    if (!run || !reaches(caller, run.start.startedBy, this.core.settings)) {
      throw new Unreadable(`There is no run ${id} that this caller may cancel.`);
    }
    await runs.apply(id, { type: 'cancel', by: caller });
  }

  /**
   * Replicas take messages side by side, so one that must come after others starts those itself.
   * Whoever holds them then finds them done, and answers for them.
   */
  private startInOrder(start: Start, message: IntakeMessage): Promise<Started> {
    const { conversationId } = start;
    if (conversationId === undefined) return this.reducer.start(start);
    return this.mutex.run(conversationId, async () => {
      for await (const [earlier] of this.startsBefore(message))
        if (earlier.conversationId === conversationId) await this.reducer.start(earlier);
      return this.reducer.start(start);
    });
  }

  private async *startsBefore(later: IntakeMessage): AsyncGenerator<[Start, IntakeMessage]> {
    for await (const message of this.callers.before(later)) {
      const start = startIn(message);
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

function checked({ id, request, reply, trace, flaw }: IntakeStart): Start | Failure {
  if (flaw !== undefined) return invalidInput(flaw).failure;
  try {
    return { ...parseStart(request), id, startedBy: reply.caller, reply, trace: traceUnder(trace) };
  } catch (error) {
    if (error instanceof PawlError) return error.failure;
    throw error;
  }
}

function startIn(message: IntakeMessage): Start | undefined {
  try {
    const request = decodeIntake(message);
    const start = request.verb === 'start' ? checked(request) : undefined;
    return start && 'code' in start ? undefined : start;
  } catch (error) {
    if (error instanceof Unreadable) return undefined;
    throw error;
  }
}
