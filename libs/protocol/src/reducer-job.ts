import {
  RUN_ID,
  type CancelInput,
  type ClaimCallInput,
  type CommandInput,
  type Fault,
  type InterruptInput,
  type Json,
  type JsonObject,
  type Outcome,
  type PauseCallInput,
  type RequestInput,
  type RetryInput,
  type SettleInput,
  type SignalInput,
  type Start,
  type TraceContext,
  type WakeInput,
  type Usage,
} from '@pawl/kernel';
import type { Flow } from './scheduling.ts';
import { weigh, type Values } from './values.ts';
import { int64, readable, toFailure, Unreadable, wire } from './wire.ts';

export interface ReducerJob {
  readonly runId: string;
  readonly replyTo?: string;
  /** Only read by `schedulingOfReducerJob`. */
  readonly flow?: Flow;
  readonly input:
    | { readonly type: 'start'; readonly start: Start }
    | { readonly type: 'fork'; readonly fork: ForkOrder }
    | SettleInput
    | SignalInput
    | CommandInput
    | RequestInput
    | WakeInput
    | ClaimCallInput
    | PauseCallInput
    | { readonly type: 'resume' }
    | { readonly type: 'pause-changed'; readonly target: string }
    | RetryInput
    | CancelInput
    | InterruptInput
    | OwnCall
    | { readonly type: 'asked' }
    | Leave
    | Repair;
}

/** Which run to fork, where, and what to change. */
export interface ForkOrder {
  readonly runId: string;
  readonly seq: number;
  readonly by: string;
  readonly ref?: string;
  readonly variables?: JsonObject;
  readonly trace?: TraceContext;
  /** The limits of the forker's token. */
  readonly confinement?: Start['confinement'];
}

/** The run waits for a call of one of Pawl's own tools. */
export interface OwnCall {
  readonly type: 'own-call';
  readonly effectId: string;
  readonly attempt: number;
}

/** A run has ended, and gives up its place in a conversation. */
export interface Leave {
  readonly type: 'leave';
  readonly conversationId: string;
  /** False for a run that ended while it waited in line. The next run continues the transcript of any other. */
  readonly tookTurn: boolean;
}

/** Release 0.1.0 queued these, and so do workers that follow its protocol. They ask for nothing any more. */
interface Repair {
  readonly type: 'repair';
}

const RETRIES = {
  transient: wire.Retry.RETRY_TRANSIENT,
  bounded: wire.Retry.RETRY_BOUNDED,
  slow: wire.Retry.RETRY_SLOW,
} as const;

export async function encodeReducerJob(
  values: Values,
  { runId, replyTo, flow, input }: ReducerJob,
): Promise<Uint8Array> {
  const scheduling = { priority: flow?.priority, tenant: flow?.tenant, bytes: weigh(input) };
  const encode = (fields: wire.ReducerJob.$Properties): Uint8Array =>
    wire.ReducerJob.encode({ runId, replyTo, scheduling, ...fields }).finish();
  const optional = async (value: Json | undefined): Promise<wire.Value.$Properties | undefined> =>
    value === undefined ? undefined : values.encode(runId, value);
  switch (input.type) {
    case 'start':
      // A child's start is encoded before its parent's append, which may lose. Nothing would then lead to the child.
      return encode({ start: await values.encode(input.start.parent?.runId ?? runId, input.start) });
    case 'settle': {
      const { effectId, attempt, outcome } = input;
      const ending = outcome.ok
        ? { value: await values.encode(runId, outcome.value) }
        : {
            error: outcome.error,
            output: await optional(outcome.output),
            retry: outcome.retry && RETRIES[outcome.retry],
            retryAfterMs: outcome.retryAfterMs,
            safeToRepeat: outcome.safeToRepeat,
          };
      return encode({ settle: { effectId, attempt, usage: outcome.usage, ...ending } });
    }
    case 'signal':
      return encode({
        signal: {
          ...input,
          value: await optional(input.value),
          groups: input.groups && { names: [...input.groups] },
        },
      });
    case 'fork':
      return encode({ fork: await values.encode(runId, input.fork) });
    case 'command':
    case 'request':
    case 'interrupt':
      return encode({ [input.type]: await values.encode(runId, input) });
    case 'claim-call':
      return encode({ claimCall: input });
    case 'pause-call':
      return encode({ pauseCall: await values.encode(runId, input) });
    case 'resume':
      return encode({ resume: {} });
    case 'pause-changed':
      return encode({ pauseChanged: input.target });
    case 'own-call':
      return encode({ ownCall: input });
    case 'asked':
      return encode({ asked: {} });
    case 'retry':
      return encode({ retry: input });
    case 'wake':
      return encode({ wake: input });
    case 'repair':
      return encode({ repair: {} });
    case 'cancel':
      return encode({ cancel: input });
    case 'leave':
      return encode({ leave: { conversationId: input.conversationId, completed: input.tookTurn } });
  }
}

export async function decodeReducerJob(values: Values, bytes: Uint8Array): Promise<ReducerJob> {
  const job = readable('a reducer job', () => wire.ReducerJob.decode(bytes));
  return { runId: runIdOf(job), replyTo: job.replyTo ?? undefined, input: await inputOf(values, job) };
}

/** An outcome as the reducer would read it from a job. */
export function asReceived({ usage, ...outcome }: Outcome<unknown>): Outcome<unknown> {
  return { ...(JSON.parse(JSON.stringify(outcome)) as Outcome<unknown>), usage: usage && usageOf(usage) };
}

/** What a job is about. It is read without the job's values, which may be what is wrong with it. */
export interface JobTarget {
  readonly runId: string;
  /** The input's name on the wire. Absent for one that this release does not know. */
  readonly type?: string;
  readonly effectId?: string;
  readonly attempt?: number;
  readonly conversationId?: string;
}

/** Gives nothing for a job that does not even name a run. */
export function targetOfReducerJob(bytes: Uint8Array): JobTarget | undefined {
  try {
    const job = wire.ReducerJob.decode(bytes);
    const about = job.settle ?? job.wake ?? job.claimCall ?? job.ownCall;
    const conversationId = job.leave?.conversationId ?? undefined;
    return { runId: runIdOf(job), type: job.input, conversationId, ...(about && attemptOf(about)) };
  } catch {
    return undefined;
  }
}

/** A run's id becomes part of subjects, so one from a message is checked first. */
export function runIdOf({ runId }: { runId: string }): string {
  if (!RUN_ID.test(runId)) throw new Unreadable('The job does not name a valid run id.');
  return runId;
}

async function inputOf(values: Values, job: wire.ReducerJob): Promise<ReducerJob['input']> {
  const { start, settle, signal, command, request, wake, claimCall, retry, fork, cancel, leave, repair } =
    job;
  if (start) return { type: 'start', start: (await values.decode(start)) as Start };
  if (settle) return { type: 'settle', ...attemptOf(settle), outcome: await outcomeOf(values, settle) };
  if (signal) return signalOf(values, signal);
  if (command) return { ...((await values.decode(command)) as CommandInput), type: 'command' };
  if (request) return { ...((await values.decode(request)) as RequestInput), type: 'request' };
  if (job.pauseCall)
    return { ...((await values.decode(job.pauseCall)) as PauseCallInput), type: 'pause-call' };
  if (job.interrupt)
    return { ...((await values.decode(job.interrupt)) as InterruptInput), type: 'interrupt' };
  if (job.ownCall) return { type: 'own-call', ...attemptOf(job.ownCall) };
  if (job.asked) return { type: 'asked' };
  if (job.resume) return { type: 'resume' };
  if (job.pauseChanged) return { type: 'pause-changed', target: job.pauseChanged };
  if (wake) return { type: 'wake', ...attemptOf(wake) };
  if (repair) return { type: 'repair' };
  if (claimCall) return { type: 'claim-call', ...attemptOf(claimCall), by: claimCall.by ?? '' };
  if (retry) return { type: 'retry', by: retry.by ?? '' };
  if (fork) return { type: 'fork', fork: (await values.decode(fork)) as ForkOrder };
  if (cancel) return { type: 'cancel', by: cancel.by ?? undefined, abandoned: cancel.abandoned ?? false };
  if (leave)
    return { type: 'leave', conversationId: leave.conversationId ?? '', tookTurn: leave.completed ?? false };
  throw new Unreadable('The reducer job holds no input that this release knows.');
}

function attemptOf({ effectId, attempt }: wire.Wake.$Properties): { effectId: string; attempt: number } {
  return { effectId: effectId ?? '', attempt: attempt ?? 0 };
}

async function outcomeOf(values: Values, settle: wire.Settle.$Properties): Promise<Outcome<unknown>> {
  const usage = settle.usage ? usageOf(settle.usage) : undefined;
  if (!settle.error) return { ok: true, value: await values.decodeResult(settle.value), usage };
  const retry = Object.entries(RETRIES).find(([, code]) => code === settle.retry)?.[0] as Fault['retry'];
  return {
    ok: false,
    error: toFailure(settle.error),
    output: settle.output ? ((await values.decodeResult(settle.output)) as Json) : undefined,
    retry,
    ...(settle.safeToRepeat && { safeToRepeat: true }),
    retryAfterMs: int64(settle.retryAfterMs) || undefined,
    usage,
  };
}

function usageOf({ inputTokens, outputTokens, cost, estimated }: wire.Usage.$Properties): Usage {
  const tokens = {
    inputTokens: int64(inputTokens),
    outputTokens: int64(outputTokens),
    ...(estimated && { estimated }),
  };
  // A cost that is no amount would undo every cap that it is added to.
  return typeof cost === 'number' && Number.isFinite(cost) && cost >= 0 ? { ...tokens, cost } : tokens;
}

async function signalOf(values: Values, signal: wire.Signal.$Properties): Promise<SignalInput> {
  return {
    type: 'signal',
    uri: signal.uri ?? '',
    signalId: signal.signalId ?? '',
    value: signal.value ? ((await values.decode(signal.value)) as Json) : undefined,
    by: signal.by ?? undefined,
    groups: signal.groups ? (signal.groups.names ?? []) : undefined,
    keep: signal.keep ?? undefined,
    through: signal.through ?? undefined,
    version: signal.version ?? undefined,
  };
}
