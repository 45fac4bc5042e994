import {
  idempotencyKey,
  RUN_ID,
  type EffectAddress,
  type JsonObject,
  type Pending,
  type Run,
  type ToolEffect,
  type TraceContext,
} from '@pawl/kernel';
import { runIdOf } from './reducer-job.ts';
import { decodeScheduling, type Scheduling } from './scheduling.ts';
import type { Values } from './values.ts';
import { readable, wire } from './wire.ts';

export interface CallJob extends EffectAddress {
  readonly attempt: number;
  readonly scheduling?: Scheduling;
  /** On the wire only for an external worker. Pawl's own read it from the run. */
  readonly toolCall?: {
    readonly tool: string;
    readonly args: JsonObject;
    readonly context: JsonObject;
    readonly idempotencyKey: string;
    /** A gate covers the call, so it must not repeat unless its tool declares that it may. */
    readonly gated?: true;
    /** Tells an external worker to claim the call. Pawl's own workers know their tools, and do not read it. */
    readonly mustNotRepeat?: true;
    /** Tells an external worker how long it has. */
    readonly timeoutSeconds?: number;
  };
}

/** What the worker of a tool call is told. */
export function toolCallOf(run: Run, call: Pending<ToolEffect>): NonNullable<CallJob['toolCall']> {
  const { tool, args, gatedBy } = call;
  return {
    tool,
    args,
    context: run.context,
    idempotencyKey: idempotencyKey(run, call),
    gated: gatedBy && true,
  };
}

export const ABORT_TOPIC = 'abort';

/** The trace is for workers that do not read the run's journal. */
export async function encodeCallJob(
  values: Values,
  { toolCall, ...job }: CallJob,
  trace?: TraceContext,
): Promise<Uint8Array> {
  return wire.CallJob.encode({
    ...job,
    ...trace,
    toolCall: toolCall && {
      ...toolCall,
      args: await values.encode(job.runId, toolCall.args),
      context: await values.encode(job.runId, toolCall.context),
    },
  }).finish();
}

export async function decodeCallJob(values: Values, bytes: Uint8Array): Promise<CallJob> {
  const job = readable('a call job', () => wire.CallJob.decode(bytes));
  const address = {
    runId: runIdOf(job),
    effectId: job.effectId,
    attempt: job.attempt,
    ...(job.scheduling && { scheduling: decodeScheduling(job.scheduling) }),
  };
  if (!job.toolCall) return address;
  const { tool, args, context, idempotencyKey: key, gated } = job.toolCall;
  return {
    ...address,
    toolCall: {
      tool: tool ?? '',
      args: (await values.decode(args)) as JsonObject,
      context: (await values.decode(context)) as JsonObject,
      idempotencyKey: key ?? '',
      ...(gated && { gated }),
    },
  };
}

/** The attempt that a call's job names, if that much of it can be read. */
export function attemptNamedBy(bytes: Uint8Array): CallJob | undefined {
  try {
    const job = wire.CallJob.decode(bytes);
    return { runId: runIdOf(job), effectId: job.effectId, attempt: job.attempt };
  } catch {
    return undefined;
  }
}

/** The attempt of a job that carries its call, and so can be done by an external worker. */
export function attemptCarriedBy(
  bytes: Uint8Array,
): (CallJob & { tool: string; mustNotRepeat: boolean }) | undefined {
  const attempt = attemptNamedBy(bytes);
  const call = attempt && wire.CallJob.decode(bytes).toolCall;
  return call ? { ...attempt, tool: call.tool ?? '', mustNotRepeat: call.mustNotRepeat ?? false } : undefined;
}

export function encodeAbort(call: EffectAddress): Uint8Array {
  return wire.Abort.encode(call).finish();
}

export function decodeAbort(bytes: Uint8Array): EffectAddress {
  return readable('an abort', () => wire.Abort.decode(bytes));
}

/** The run that a job is about, if it says. A call, an input and a person's action all begin as an abort does. */
export function runNamedBy(body: Uint8Array): string | undefined {
  try {
    const { runId } = wire.Abort.decode(body);
    return RUN_ID.test(runId) ? runId : undefined;
  } catch {
    return undefined;
  }
}
