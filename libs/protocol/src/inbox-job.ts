import type { EffectAddress } from '@pawl/kernel';
import { runIdOf } from './reducer-job.ts';
import { int64, readable, Unreadable, wire } from './wire.ts';

const ACTIONS = {
  claim: wire.Action.ACTION_CLAIM,
  release: wire.Action.ACTION_RELEASE,
  approve: wire.Action.ACTION_APPROVE,
  reject: wire.Action.ACTION_REJECT,
} as const;

export type TaskAction = keyof typeof ACTIONS;

export interface InboxJob extends EffectAddress {
  readonly action: TaskAction;
  readonly by: string;
  readonly comment?: string;
  readonly replyTo: string;
  readonly expiresAt: number;
}

export function encodeInboxJob(job: InboxJob): Uint8Array {
  return wire.InboxJob.encode({ ...job, action: ACTIONS[job.action] }).finish();
}

export function decodeInboxJob(bytes: Uint8Array): InboxJob {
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
    replyTo,
    expiresAt: int64(expiresAt),
  };
}
