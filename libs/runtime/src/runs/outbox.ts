import { CONVERSATION } from '@pawl/agent';
import {
  changedEffects,
  childId,
  childOutcome,
  childStart,
  dueAt,
  effectKey,
  isAgentRun,
  isCall,
  isOwnTool,
  isQueued,
  isToStarter,
  queueOf,
  traceOf,
  type Call,
  type Input,
  type Pending,
  type RequestEffect,
  type Run,
} from '@pawl/kernel';
import type { Dispatch } from '@pawl/ports';
import {
  ABORT_TOPIC,
  encodeAbort,
  encodeCallJob,
  toolCallOf,
  weigh,
  type ReducerJob,
  type Values,
} from '@pawl/protocol';
import type { ExternalDispatch } from '../calls/external-dispatch.ts';
import { attemptKey, type Attempt, type Jobs } from '../jobs/jobs.ts';

/** A job's body may need a blob to be stored first. */
type PendingDispatch = Dispatch | Promise<Dispatch>;

/** The topic that tells of each entry of a run, and the one that tells only of its last. */
export const changedTopic = (runId: string): string => `changed.${runId}`;
export const endedTopic = (runId: string): string => `ended.${runId}`;
/** The topic that tells when a run's open tasks change, and when it starts a child or stops waiting for one. */
export const waitsTopic = (runId: string): string => `waits.${runId}`;

/** Works out what other services must be handed so that the world matches a run's state. */
export class Outbox {
  constructor(
    private readonly values: Values,
    private readonly jobs: Jobs,
    private readonly external: ExternalDispatch,
  ) {}

  /** What the entry that took a run from `before` to `run` sets going. `weight` is about how many bytes its journal holds. */
  dispatchesFor(run: Run, before: Run | undefined, input: Input, weight = 0): Promise<Dispatch[]> {
    const isAbandoned = input.type === 'cancel' && input.abandoned === true;
    return resolveAll([
      ...run.abandoned.slice(before?.abandoned.length).flatMap((effect) => this.withdraw(run, effect)),
      ...changedEffects(run, before).flatMap(({ effect, was }) => [
        ...(needsDispatch(effect, was) ? this.request(run, effect, { weight }) : []),
        ...this.answers(run, effect, was),
      ]),
      ...(before?.interruption ? [] : this.interruptChildren(run)),
      ...this.reportEnd(run, isAbandoned),
      ...(haveWaitsChanged(run, before)
        ? [{ kind: 'signal', topic: waitsTopic(run.start.id) } as const]
        : []),
      { kind: 'signal', topic: changedTopic(run.start.id) },
    ]);
  }

  /**
   * All that a run's state calls for, as if nothing had been dispatched yet. It is only needed after a loss or an
   * upgrade. A tool's job then carries its call, since a worker of release 0.1.0 would throw away one that does not.
   */
  allDispatchesFor(run: Run): Promise<Dispatch[]> {
    return resolveAll([
      ...run.pending.flatMap((effect) => [
        ...this.request(run, effect, { carriesCall: true }),
        ...this.answers(run, effect),
      ]),
      ...this.interruptChildren(run),
      ...this.reportEnd(run, false),
    ]);
  }

  private request(run: Run, effect: Pending, { carriesCall = false, weight = 0 }): PendingDispatch[] {
    if (effect.heldBy) return [];
    if (effect.paused && isCall(effect)) return this.holdCall(run, effect);
    const due = dueAt(effect);
    if (due !== undefined) return [{ kind: 'timer', key: attemptKey(attemptOf(run, effect)), dueAt: due }];
    if (effect.kind === 'tool' && isOwnTool(effect.tool)) {
      const input = { type: 'own-call', effectId: effect.id, attempt: effect.attempt } as const;
      return [this.effectInput(run, effect, input)];
    }
    if (effect.kind === 'task' && isToStarter(effect.question))
      return [this.effectInput(run, effect, { type: 'asked' })];
    if (isQueued(effect)) return [this.call(run, effect, carriesCall, weight)];
    if (effect.kind === 'request') return this.askParent(run, effect);
    if (effect.kind !== 'child') return [];
    const start = childStart(run, effect);
    return [this.input(start.id, { type: 'start', start })];
  }

  /** The pause may have been lifted just before this entry, too early for the run to be found, so the run checks. */
  private holdCall(run: Run, call: Pending<Call>): PendingDispatch[] {
    return [
      { kind: 'recall', queue: queueOf(call), key: attemptKey(attemptOf(run, call)) },
      this.effectInput(run, call, { type: 'resume' }),
    ];
  }

  private askParent({ start, seq }: Run, { id, round = 0, body }: Pending<RequestEffect>): PendingDispatch[] {
    if (!start.parent) return [];
    const { runId, effectId: child } = start.parent;
    const input = { type: 'request', child, effectId: id, round, seq, body } as const;
    return [this.jobs.input(`${effectKey(start.id, id)}.request`, { runId, input })];
  }

  /** The answers to a child's requests that it had not been given before. */
  private answers(run: Run, { id: child, dialogue }: Pending, was?: Pending): PendingDispatch[] {
    if (!dialogue) return [];
    const runId = childId(run.start.id, child);
    const given = was?.dialogue?.requests.filter(({ outcome }) => outcome).map(({ id }) => id);
    return dialogue.requests.flatMap(({ id, outcome }) =>
      outcome && !given?.includes(id) ? this.jobs.settle({ runId, effectId: id, attempt: 1 }, outcome) : [],
    );
  }

  private withdraw(run: Run, effect: Pending): PendingDispatch[] {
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

  private interruptChildren({ start, pending, interruption }: Run): PendingDispatch[] {
    if (!interruption) return [];
    return pending
      .filter((effect) => effect.kind === 'child' && isAgentRun(effect.type))
      .map(({ id }) => this.input(childId(start.id, id), { type: 'interrupt', ...interruption }));
  }

  /** Tells those who wait for a run that has ended: its parent, unless that has abandoned it, and its conversation. */
  private reportEnd(run: Run, isAbandoned: boolean): PendingDispatch[] {
    const { start, end, usage, abandoned } = run;
    if (!end) return [];
    const { id, parent, conversationId } = start;
    const dispatches: PendingDispatch[] = [{ kind: 'signal', topic: endedTopic(id) }];
    if (parent && !isAbandoned)
      dispatches.push(
        this.jobs.settle(
          { ...parent, attempt: 1, scheduling: this.jobs.flowOf(run) },
          childOutcome(end, usage),
        ),
      );
    if (conversationId !== undefined) {
      const tookTurn = !abandoned.some((effect) => effect.id === CONVERSATION);
      dispatches.push(this.input(id, { type: 'leave', conversationId, tookTurn }));
    }
    return dispatches;
  }

  /** Pawl's own workers read a call from the journal, so their job only names it. */
  private async call(
    run: Run,
    effect: Pending<Call>,
    carriesCall: boolean,
    weight: number,
  ): Promise<Dispatch> {
    // A model's request is built from the run's history.
    const needs =
      effect.kind === 'tool' ? { tool: effect.tool, bytes: weigh(effect.args) } : { bytes: weight };
    const attempt = { ...attemptOf(run, effect), scheduling: { ...this.jobs.flowOf(run), ...needs } };
    const job = { kind: 'job', queue: queueOf(effect), key: attemptKey(attempt) } as const;
    const plan = effect.kind === 'tool' ? await this.external.plan(effect, attempt) : undefined;
    if (effect.kind !== 'tool' || !(plan || carriesCall))
      return { ...job, body: await encodeCallJob(this.values, attempt), direct: true };

    if (plan && 'input' in plan)
      return this.jobs.input(`${job.key}.${plan.input.type}`, { runId: run.start.id, input: plan.input });
    const toolCall = { ...toolCallOf(run, effect), ...plan };
    return { ...job, body: await encodeCallJob(this.values, { ...attempt, toolCall }, traceOf(run.start)) };
  }

  private effectInput(run: Run, effect: Pending, input: ReducerJob['input']): Promise<Dispatch> {
    const key = `${attemptKey(attemptOf(run, effect))}.${input.type}`;
    return this.jobs.input(key, { runId: run.start.id, flow: this.jobs.flowOf(run), input });
  }

  private input(runId: string, input: ReducerJob['input']): Promise<Dispatch> {
    return this.jobs.input(`${runId}.${input.type}`, { runId, input });
  }
}

/** An effect is dispatched when it is new, at each new attempt, wait or pause, and when its gates let it go. */
function needsDispatch(effect: Pending, was: Pending | undefined): boolean {
  return (
    was?.attempt !== effect.attempt ||
    was.retryAt !== effect.retryAt ||
    !was.heldBy !== !effect.heldBy ||
    (effect.paused !== undefined && !was.paused)
  );
}

function haveWaitsChanged(run: Run, before: Run | undefined): boolean {
  const isWait = ({ kind }: Pending): boolean => kind === 'task' || kind === 'child';
  const [now, earlier = []] = [run.pending.filter(isWait), before?.pending.filter(isWait)];
  return now.length !== earlier.length || now.some((effect, index) => effect !== earlier[index]);
}

function resolveAll(dispatches: readonly PendingDispatch[]): Promise<Dispatch[]> {
  return Promise.all(dispatches.map((each) => Promise.resolve(each)));
}

function attemptOf(run: Run, { id, attempt }: Pending): Attempt {
  return { runId: run.start.id, effectId: id, attempt };
}
