import type { EffectAddress, Json, JsonObject } from '@pawl/kernel';
import { runIdOf } from './reducer-job.ts';
import type { Values } from './values.ts';
import { int64, readable, Unreadable, wire } from './wire.ts';

const ACTIONS = {
  claim: wire.Action.ACTION_CLAIM,
  release: wire.Action.ACTION_RELEASE,
  approve: wire.Action.ACTION_APPROVE,
  reject: wire.Action.ACTION_REJECT,
  reply: wire.Action.ACTION_REPLY,
  revise: wire.Action.ACTION_REVISE,
  reassign: wire.Action.ACTION_REASSIGN,
} as const;

export type TaskAction = keyof typeof ACTIONS;

export interface InboxJob extends EffectAddress {
  readonly action: TaskAction;
  readonly by: string;
  readonly comment?: string;
  readonly value?: Json;
  readonly args?: JsonObject;
  readonly revision?: number;
  readonly group?: string;
  readonly groups?: readonly string[];
  readonly replyTo: string;
  readonly expiresAt: number;
}

export async function encodeInboxJob(values: Values, job: InboxJob): Promise<Uint8Array> {
  const value = job.value === undefined ? undefined : await values.encode(job.runId, job.value);
  const args = job.args && (await values.encode(job.runId, job.args));
  return wire.InboxJob.encode({
    ...job,
    value,
    args,
    groups: job.groups?.slice(),
    action: ACTIONS[job.action],
  }).finish();
}

export async function decodeInboxJob(values: Values, bytes: Uint8Array): Promise<InboxJob> {
  const job = readable('an inbox job', () => wire.InboxJob.decode(bytes));
  const action = Object.entries(ACTIONS).find(([, code]) => code === job.action)?.[0] as
    TaskAction | undefined;
  if (!action) throw new Unreadable('The inbox job holds no action that this release knows.');
  const { effectId, by, comment, replyTo, expiresAt } = job;
  return {
    runId: runIdOf(job),
    effectId,
    action,
    by,
    comment: comment ?? undefined,
    value: job.value ? ((await values.decode(job.value)) as Json) : undefined,
    args: job.args ? ((await values.decode(job.args)) as JsonObject) : undefined,
    revision: job.revision ?? undefined,
    group: job.group ?? undefined,
    groups: job.groups,
    replyTo,
    expiresAt: int64(expiresAt),
  };
}

/** The verdict of each action that decides a task. */
export const VERDICT_OF = {
  approve: 'approved',
  reject: 'rejected',
  revise: 'revised',
  reply: 'replied',
} as const;
