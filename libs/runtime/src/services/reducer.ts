import type { Job } from '@pawl/broker';
import {
  findPending,
  sameStart,
  startConflict,
  type Failure,
  type Parent,
  type Run,
  type Start,
} from '@pawl/kernel';
import { decodeReducerJob, type ReducerJob } from '@pawl/protocol';
import type { Feed } from '../consumer.ts';
import type { Core } from '../core.ts';
import { reply } from '../receipts.ts';

type Delivery = Pick<Job, 'deliveries'>;

/** Carries runs forward, one input at a time. It keeps nothing that another replica would need. */
export class Reducer {
  readonly feed: Feed;

  constructor(
    private readonly core: Pick<
      Core,
      'broker' | 'values' | 'runs' | 'admissions' | 'conversations' | 'settings'
    >,
  ) {
    this.feed = {
      sources: [core.broker.queues.source('reducer.inputs')],
      slots: core.settings.slots.reducer,
    };
  }

  async handle(job: Job): Promise<void> {
    const decoded = await decodeReducerJob(this.core.values, job.body);
    await reply(this.core.broker, decoded.replyTo, await this.reduce(decoded, job));
  }

  /** Creates the run, unless a run has its id. Then `repeated` says whether that one had the same start. */
  async start(
    start: Start,
    delivery: Delivery,
  ): Promise<{ run: Run; repeated: boolean } | { refusal: Failure }> {
    const { runs, admissions, conversations } = this.core;
    const conflict = { refusal: startConflict(start.id) };

    // Admission can found a conversation, which a refused start must not do.
    const existing = start.conversationId === undefined ? undefined : await runs.load(start.id);
    if (existing && !sameStart(existing.start, start)) return conflict;

    const admission = await admissions.admit(start);
    const { state: run, before } = await runs.apply(start.id, { type: 'start', start, admission }, delivery);
    if (!run || !sameStart(run.start, start)) return conflict;

    if (start.conversationId !== undefined && !run.end)
      await conversations.join(start.conversationId, start.id);
    return { run, repeated: before !== undefined };
  }

  private async reduce({ runId, input }: ReducerJob, delivery: Delivery): Promise<Failure | undefined> {
    if (input.type === 'leave') {
      await this.core.conversations.leave(input.conversationId, runId, input.completed);
    } else if (input.type !== 'start') {
      await this.core.runs.apply(runId, input, delivery);
    } else if (input.start.parent) {
      await this.startChild(input.start, input.start.parent, delivery);
    } else {
      const started = await this.start(input.start, delivery);
      if ('refusal' in started) return started.refusal;
    }
    return undefined;
  }

  /** A parent's cancel can overtake its child's start and find nothing, so the child looks for itself. */
  private async startChild(start: Start, parent: Parent, delivery: Delivery): Promise<void> {
    const { runs } = this.core;
    const wanted = async (): Promise<boolean> => {
      const run = await runs.load(parent.runId);
      return run !== undefined && findPending(run, parent.effectId) !== undefined;
    };
    if (await wanted()) await this.start(start, delivery);
    if (!(await wanted())) await runs.apply(start.id, { type: 'cancel', abandoned: true }, delivery);
  }
}
