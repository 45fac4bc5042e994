import {
  effectKey,
  replyRefusal,
  sameJson,
  taskNotFound,
  taskRefusal,
  type Event,
  type Failure,
  type Json,
  type Run,
  type TaskInput,
} from '@pawl/kernel';
import { repeatUntilAborted, sleep, type Job } from '@pawl/ports';
import { decodeInboxJob, VERDICT_OF } from '@pawl/protocol';
import {
  MACHINES,
  reply,
  requireBroker,
  type BaseCore,
  type Feed,
  type LocalInbox,
  type TaskCommand,
} from '@pawl/runtime';

const INDEX_EVERY_MS = 1000;
const CLAIM_SECONDS = 900;
const TOO_LATE: Failure = {
  code: 'UNAVAILABLE',
  message: 'The inbox took too long. Nothing was changed; try again.',
};

/** Records what people do with tasks, and keeps the index that lists them. */
export class Inbox implements LocalInbox {
  constructor(
    private readonly core: Pick<
      BaseCore,
      'store' | 'broker' | 'values' | 'runs' | 'indexer' | 'clock' | 'log' | 'settings'
    >,
  ) {}

  get feed(): Feed {
    const { broker, settings } = requireBroker(this.core, 'queues');
    return { sources: [broker.queues.source('inbox.commands')], slots: settings.slots.reducer };
  }

  async handle(job: Job): Promise<void> {
    const command = await decodeInboxJob(this.core.values, job.body);
    await reply(this.core.store, command.replyTo, await this.record(command, command.replyTo));
  }

  /** Runs until the signal aborts. A list catches up by itself; this keeps that short. */
  async keepIndex(signal: AbortSignal): Promise<void> {
    const { indexer, clock } = this.core;
    if (!indexer) return;
    const onFailure = { failure: 'Cannot update the index.', retryMs: INDEX_EVERY_MS };
    await repeatUntilAborted(this.core, signal, onFailure, async () => {
      if (await indexer.catchUp(1)) await sleep(clock, INDEX_EVERY_MS, signal);
    });
  }

  async record(command: TaskCommand, commandId?: string): Promise<Failure | undefined> {
    const { runId, effectId } = command;
    const input = { ...inputOf(command, this.core.settings.claimSeconds ?? CLAIM_SECONDS), commandId };
    const { state: run, events, at } = await this.core.runs.apply(runId, input);
    if (!run) return taskNotFound(effectKey(runId, effectId));
    if (events.some(isMissed)) return TOO_LATE;
    if (events.length > 0 || (await this.wasRecorded(run, input))) return undefined;
    return taskRefusal(run, { ...input, at }) ?? replyRefusal(MACHINES, run, { ...input, at });
  }

  /** An action that comes again finds its own effect, such as a closed task. Its sender must not hear that as a refusal. */
  private async wasRecorded({ start, snapshotSeq }: Run, action: TaskInput): Promise<boolean> {
    const entries = await this.core.runs.entries(start.id, snapshotSeq);
    return entries.some(
      ({ input, events }) => sameJson(input as Json, action as Json) && !events.some(isMissed),
    );
  }
}

function isMissed({ type }: Event): boolean {
  return type === 'task.missed';
}

function inputOf(job: TaskCommand, claimSeconds: number): TaskInput {
  const { action, effectId, by, group, groups = [], comment, revision, args, value } = job;
  const common = { effectId, by, group, validUntil: job.expiresAt };
  switch (action) {
    case 'claim':
      return { type: action, ...common, holdMs: Math.ceil(claimSeconds * 1000) };
    case 'release':
      return { type: action, ...common };
    case 'reassign':
      return { type: action, ...common, groups, comment };
    default:
      return { type: 'decide', ...common, verdict: VERDICT_OF[action], comment, revision, args, value };
  }
}
