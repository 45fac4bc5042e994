import {
  dueAt,
  triesOf,
  type ModelEffect,
  type Pause,
  type Pending,
  type ToolEffect,
  type WatchEffect,
} from './effect.ts';
import type { Failure } from './failure.ts';
import { childId, effectKey } from './ids.ts';
import type { JsonObject } from './json.ts';
import type { RunType } from './run-type.ts';
import type { Run } from './run.ts';
import { iso, isoIfSet } from './time.ts';
import { namespaceOf } from './tool.ts';
import type { Usage } from './usage.ts';

export const RUN_STATUSES = ['running', 'waiting', 'completed', 'failed', 'cancelled'] as const;
export type RunStatus = (typeof RUN_STATUSES)[number];

/** A run as lists show it. Times are ISO 8601. */
export interface RunSummary {
  readonly id: string;
  readonly type: RunType;
  /** `name@version`. Absent when the ref did not resolve. */
  readonly ref?: string;
  readonly status: RunStatus;
  readonly startedBy?: string;
  readonly conversationId?: string;
  /** The run that took this one's message, and whose outcome it has. */
  readonly answeredBy?: string;
  /** The tenant and the search keys that the run's context has, as text. */
  readonly context?: Readonly<Record<string, string>>;
  readonly parentId?: string;
  readonly rootId?: string;
  readonly forkedFrom?: { readonly runId: string; readonly seq: number };
  readonly createdAt: string;
  readonly endedAt?: string;
  readonly usage: Usage;
  readonly error?: Failure;
  readonly incident?: Incident;
  readonly warnings?: readonly string[];
}

/** A run as its callers see it. */
export interface RunView extends RunSummary {
  /** An agent's has `text`, and `data` if its spec has an `outputSchema`. A workflow has one even if it failed. */
  readonly output?: JsonObject & { readonly text?: string };
  readonly waitingOn?: WaitingOn;
}

export interface WaitingOn {
  readonly tasks: readonly string[];
  readonly timers: readonly { readonly id: string; readonly dueAt: string }[];
  readonly children: readonly string[];
  readonly resources: readonly string[];
  readonly queues: readonly string[];
  /** The pause that holds one of its calls. */
  readonly paused?: Pause;
}

/** A fault that has outlasted the quick retries. */
export interface Incident extends Failure {
  readonly effectId: string;
  readonly attempts: number;
  readonly retryAt?: string;
}

/** An event as a run's history shows it. `seq` counts from 1. */
export interface HistoryEvent {
  readonly seq: number;
  readonly type: string;
  readonly at: string;
  readonly data: JsonObject;
}

const ENDED = { 'run.completed': 'completed', 'run.failed': 'failed', 'run.cancelled': 'cancelled' } as const;

/** What a worker does: a model's call, a tool's, or the first read of a server's resource. */
export type Call = ModelEffect | ToolEffect | (WatchEffect & { readonly through: string });

export function isCall(effect: Pending): effect is Pending<Call> {
  if (effect.kind === 'watch') return effect.through !== undefined && effect.version === undefined;
  return effect.kind === 'model' || effect.kind === 'tool';
}

/** Whether a worker has this call, or will as soon as one is free. */
export function isQueued(effect: Pending): effect is Pending<Call> {
  return (
    isCall(effect) &&
    effect.retryAt === undefined &&
    effect.doubt === undefined &&
    !effect.heldBy &&
    !effect.paused
  );
}

export function queueOf(call: Call): `${'model' | 'tool'}.${string}` {
  if (call.kind === 'watch') return `tool.${call.through}`;
  return call.kind === 'model' ? `model.${call.provider}` : `tool.${namespaceOf(call.tool)}`;
}

export function statusOf(run: Run): RunStatus {
  if (run.end) return ENDED[run.end.type];
  return run.pending.some(isQueued) ? 'running' : 'waiting';
}

export function summarize(run: Run): RunSummary {
  const { id, type, startedBy, conversationId, parent, fork } = run.start;
  return {
    id,
    type,
    ref: run.ref,
    status: statusOf(run),
    startedBy,
    conversationId,
    answeredBy: run.answeredBy,
    parentId: parent?.runId,
    rootId: parent?.rootId,
    forkedFrom: fork && { runId: fork.runId, seq: fork.seq },
    createdAt: iso(run.createdAt),
    endedAt: isoIfSet(run.end?.at),
    usage: run.usage,
    error: run.end?.type === 'run.failed' ? run.end.data.error : undefined,
    incident: incidentOf(run),
    warnings: run.warnings.length > 0 ? run.warnings : undefined,
  };
}

export function viewRun(run: Run): RunView {
  return {
    ...summarize(run),
    output: run.end?.type === 'run.cancelled' ? undefined : run.end?.data.output,
    waitingOn: run.end ? undefined : waitingOn(run),
  };
}

export function incidentOf({ pending, stall }: Run): Incident | undefined {
  if (stall) return { ...stall.error, effectId: stall.effectId, attempts: stall.attempts };
  const call = pending.find((effect) => effect.incident);
  return (
    call?.incident && {
      ...call.incident,
      effectId: call.id,
      attempts: triesOf(call),
      retryAt: isoIfSet(call.retryAt),
    }
  );
}

function waitingOn({ start, pending }: Run): WaitingOn {
  return {
    tasks: pending.filter(({ kind }) => kind === 'task').map(({ id }) => effectKey(start.id, id)),
    timers: pending.flatMap((effect) => {
      const due = dueAt(effect);
      return due === undefined ? [] : [{ id: effect.id, dueAt: iso(due) }];
    }),
    children: pending
      .filter(({ kind, heldBy }) => kind === 'child' && !heldBy)
      .map(({ id }) => childId(start.id, id)),
    resources: pending.filter((effect) => effect.kind === 'watch').map(({ uri }) => uri),
    queues: [...new Set(pending.filter(isQueued).map(queueOf))],
    paused: pending.find(({ paused }) => paused)?.paused,
  };
}
