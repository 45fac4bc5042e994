import { CONVERSATION } from '@pawl/agent';
import type { Dispatch } from '@pawl/broker';
import {
  childId,
  childOutcome,
  childStart,
  dueAt,
  effectKey,
  findPending,
  idempotencyKey,
  isCall,
  isQueued,
  queueOf,
  traceOf,
  type Call,
  type Input,
  type Pending,
  type RequestEffect,
  type Run,
} from '@pawl/kernel';
import { ABORT_TOPIC, encodeAbort, encodeCallJob, type ReducerJob, type Values } from '@pawl/protocol';
import type { ExternalDispatch } from './external/external-dispatch.ts';
import { attemptKey, type Attempt, type Jobs } from './jobs.ts';

type Making = Dispatch | Promise<Dispatch>;

/** The topic that tells of each entry of a run, and the one that tells only of its last. */
export const changedTopic = (runId: string): string => `changed.${runId}`;
export const endedTopic = (runId: string): string => `ended.${runId}`;

/** Works out what other services must be handed so that the world matches a run's state. */
export class Outbox {
  constructor(
    private readonly values: Values,
    private readonly jobs: Jobs,
    private readonly external: ExternalDispatch,
  ) {}

  /**
   * What is owed for `run` that was not yet owed `before`. With `again`, all else that is outstanding too,
   * but for the calls that were queued before: see `callsStillQueued`.
   */
  owed(run: Run, before: Run | undefined, cause?: Input, again = false): Promise<Dispatch[]> {
    const earlier = pendingById(before);
    const due = (effect: Pending): boolean => hasMoved(effect, earlier) || (again && !isQueued(effect));
    const isCause = ({ id, attempt }: Pending): boolean =>
      cause?.type === 'settle' && cause.effectId === id && cause.attempt === attempt;
    const owed = [
      ...this.abandoned(run, again ? undefined : before, isCause),
      ...run.pending.filter(due).flatMap((effect) => this.request(run, effect)),
      ...run.pending.flatMap((effect) =>
        this.answers(run, effect, again ? undefined : earlier.get(effect.id)),
      ),
      ...this.farewells(run, cause),
      { kind: 'signal', topic: changedTopic(run.start.id) } as const,
    ];
    return made(owed);
  }

  /** Only the part of that which takes something back. */
  withdrawals(run: Run, before?: Run): Promise<Dispatch[]> {
    return made(this.abandoned(run, before, () => true));
  }

  /** The jobs of the calls that were queued `before` and still are. */
  callsStillQueued(run: Run, before: Run): Promise<Dispatch[]> {
    const earlier = pendingById(before);
    const calls = run.pending.filter(isQueued).filter((call) => !hasMoved(call, earlier));
    return made(calls.map((call) => this.call(run, call)));
  }

  /** The job of a call that `mayHaveSettled` may be what stands behind the entry of its result, so it stays. */
  private abandoned(run: Run, before: Run | undefined, mayHaveSettled: (call: Pending) => boolean): Making[] {
    // A snapshot has forgotten what was abandoned before it, so all that has ended since is taken for that.
    const effects =
      before && before.snapshotSeq !== run.snapshotSeq
        ? before.pending.filter(
            (effect) =>
              findPending(run, effect.id)?.attempt !== effect.attempt &&
              !(isCall(effect) && mayHaveSettled(effect)),
          )
        : run.abandoned.slice(before?.abandoned.length);
    return effects.flatMap((effect) => this.withdraw(run, effect));
  }

  private request(run: Run, effect: Pending): Making[] {
    if (effect.heldBy) return [];
    const due = dueAt(effect);
    if (due !== undefined) return [{ kind: 'timer', key: attemptKey(attemptOf(run, effect)), dueAt: due }];
    if (isQueued(effect)) return [this.call(run, effect)];
    if (effect.kind === 'request') return this.ask(run, effect);
    if (effect.kind !== 'child') return [];
    const start = childStart(run, effect);
    return [this.input(start.id, { type: 'start', start })];
  }

  private ask({ start, seq }: Run, { id, round = 0, body }: Pending<RequestEffect>): Making[] {
    if (!start.parent) return [];
    const { runId, effectId: child } = start.parent;
    const input = { type: 'request', child, effectId: id, round, seq, body } as const;
    return [this.jobs.input(`${effectKey(start.id, id)}.request`, { runId, input })];
  }

  private answers(run: Run, { id: child, dialogue }: Pending, was: Pending | undefined): Making[] {
    const runId = childId(run.start.id, child);
    const given = was?.dialogue?.requests.filter(({ outcome }) => outcome).map(({ id }) => id);
    return (dialogue?.requests ?? []).flatMap(({ id, outcome }) =>
      outcome && !given?.includes(id) ? this.jobs.settle({ runId, effectId: id, attempt: 1 }, outcome) : [],
    );
  }

  private withdraw(run: Run, effect: Pending): Making[] {
    const attempt = attemptOf(run, effect);
    if (dueAt(effect) !== undefined) return [{ kind: 'timer', key: attemptKey(attempt) }];
    if (isCall(effect)) {
      return [
        { kind: 'recall', queue: queueOf(effect), key: attemptKey(attempt) },
        { kind: 'signal', topic: ABORT_TOPIC, body: encodeAbort(attempt) },
      ];
    }
    if (effect.kind !== 'child') return [];
    return [this.input(childId(run.start.id, effect.id), { type: 'cancel', abandoned: true })];
  }

  private farewells({ start, end, usage, abandoned }: Run, cause?: Input): Making[] {
    if (!end) return [];
    const { id, parent, conversationId } = start;
    const owed: Making[] = [{ kind: 'signal', topic: endedTopic(id) }];
    // A parent that has given up on this run would answer a report by cancelling it again, without end.
    if (parent && !(cause?.type === 'cancel' && cause.abandoned)) {
      owed.push(this.jobs.settle({ ...parent, attempt: 1 }, childOutcome(end, usage)));
    }
    if (conversationId !== undefined) {
      const tookTurn = !abandoned.some((effect) => effect.id === CONVERSATION);
      owed.push(this.input(id, { type: 'leave', conversationId, tookTurn }));
    }
    return owed;
  }

  private async call(run: Run, effect: Pending<Call>): Promise<Dispatch> {
    const attempt = attemptOf(run, effect);
    const plan = effect.kind === 'tool' ? await this.external.plan(effect, attempt) : {};
    if ('input' in plan) {
      const { input } = plan;
      return this.jobs.input(`${attemptKey(attempt)}.${input.type}`, { runId: run.start.id, input });
    }
    const toolCall =
      effect.kind === 'tool'
        ? {
            tool: effect.tool,
            args: effect.args,
            context: run.context,
            idempotencyKey: idempotencyKey(run, effect),
            gated: effect.gatedBy && (true as const),
            ...plan,
          }
        : undefined;
    const body = await encodeCallJob(this.values, { ...attempt, toolCall }, traceOf(run.start));
    return { kind: 'job', queue: queueOf(effect), key: attemptKey(attempt), body };
  }

  private input(runId: string, input: ReducerJob['input']): Promise<Dispatch> {
    return this.jobs.input(`${runId}.${input.type}`, { runId, input });
  }
}

function pendingById(run: Run | undefined): Map<string, Pending> {
  return new Map(run?.pending.map((effect) => [effect.id, effect]));
}

function hasMoved(effect: Pending, earlier: ReadonlyMap<string, Pending>): boolean {
  const was = earlier.get(effect.id);
  return was?.attempt !== effect.attempt || was.retryAt !== effect.retryAt || !was.heldBy !== !effect.heldBy;
}

function made(making: readonly Making[]): Promise<Dispatch[]> {
  return Promise.all(making.map((each) => Promise.resolve(each)));
}

function attemptOf(run: Run, { id, attempt }: Pending): Attempt {
  return { runId: run.start.id, effectId: id, attempt };
}
