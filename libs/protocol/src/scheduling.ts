import { LIMITS, PRIORITIES, tenantOf, type Priority, type Run, type Start } from '@pawl/kernel';
import { int64, wire } from './wire.ts';

/** Tenants whose names begin with the same this many characters share their turns. */
const TENANT_CHARS = 256;

/** Whose work a job is. Jobs of one flow keep their order, and flows take turns. */
export interface Flow {
  readonly priority?: Priority;
  readonly tenant?: string;
}

/** What a process needs to know of a job to decide when to start it. It is read without the job's values. */
export interface Scheduling extends Flow {
  /** It goes ahead of every flow. */
  readonly urgent?: boolean;
  /** The tool that the job calls. */
  readonly tool?: string;
  /** About how much data the job brings into memory. */
  readonly bytes?: number;
}

/** A run's context is its start's, with what its definition adds. */
export function flowOf(of: Run | Pick<Start, 'priority' | 'context'>, tenantKey: string | undefined): Flow {
  const { priority } = 'start' in of ? of.start : of;
  return { priority, tenant: tenantOf(of.context, tenantKey)?.slice(0, TENANT_CHARS).toWellFormed() };
}

export function decodeScheduling(scheduling: wire.Scheduling.$Properties | null | undefined): Scheduling {
  const { priority, tenant, tool, bytes } = scheduling ?? {};
  return {
    priority: PRIORITIES.find((each) => each === priority),
    tenant: tenant ?? undefined,
    tool: tool ?? undefined,
    bytes: bytes == null ? undefined : int64(bytes),
  };
}

/** A job that cannot be read takes an ordinary turn, in which its handler reports it. */
export function schedulingOfCallJob(body: Uint8Array): Scheduling {
  try {
    return decodeScheduling(wire.CallJob.decode(body).scheduling);
  } catch {
    return {};
  }
}

export function schedulingOfReducerJob(body: Uint8Array): Scheduling {
  try {
    const { scheduling, input, settle } = wire.ReducerJob.decode(body);
    // An external worker does not say how large its result is.
    const mostBytes = settle?.value?.references?.length ? LIMITS.valueBytes : undefined;
    const { bytes = mostBytes, ...flow } = decodeScheduling(scheduling);
    return { ...flow, bytes, urgent: input === 'cancel' };
  } catch {
    return {};
  }
}
