import type { EffectAddress, JsonObject } from '@pawl/kernel';
import { runIdOf } from './reducer-job.ts';
import type { Values } from './values.ts';
import { readable, wire } from './wire.ts';

export interface CallJob extends EffectAddress {
  readonly attempt: number;
  /** Absent for a model call. */
  readonly toolCall?: {
    readonly tool: string;
    readonly args: JsonObject;
    readonly context: JsonObject;
    readonly idempotencyKey: string;
  };
}

export const ABORT_TOPIC = 'abort';

export async function encodeCallJob(values: Values, { toolCall, ...job }: CallJob): Promise<Uint8Array> {
  return wire.CallJob.encode({
    ...job,
    toolCall: toolCall && {
      ...toolCall,
      args: await values.encode(job.runId, toolCall.args),
      context: await values.encode(job.runId, toolCall.context),
    },
  }).finish();
}

export async function decodeCallJob(values: Values, bytes: Uint8Array): Promise<CallJob> {
  const job = readable('a call job', () => wire.CallJob.decode(bytes));
  const address = { runId: runIdOf(job), effectId: job.effectId, attempt: job.attempt };
  if (!job.toolCall) return address;
  const { tool, args, context, idempotencyKey } = job.toolCall;
  return {
    ...address,
    toolCall: {
      tool: tool ?? '',
      args: (await values.decode(args)) as JsonObject,
      context: (await values.decode(context)) as JsonObject,
      idempotencyKey: idempotencyKey ?? '',
    },
  };
}

export function encodeAbort(call: EffectAddress): Uint8Array {
  return wire.Abort.encode(call).finish();
}

export function decodeAbort(bytes: Uint8Array): EffectAddress {
  return readable('an abort', () => wire.Abort.decode(bytes));
}
