import { randomUUID } from 'node:crypto';
import { Unavailable, type Page, type RunQuery } from '@pawl/broker';
import {
  isEnding,
  iso,
  NO_USAGE,
  PawlError,
  RUN_ID,
  viewRun,
  type HistoryEvent,
  type Run,
  type RunSummary,
  type RunView,
  type Start,
} from '@pawl/kernel';
import { parseStart, type ReducerJob } from '@pawl/protocol';
import type { Core } from '../core.ts';
import { changedTopic, endedTopic } from '../outbox.ts';
import { ask } from '../receipts.ts';
import type { Bookmark } from '../runs.ts';
import { changes } from './changes.ts';
import { currentIndex } from './current-index.ts';

/** Starts, reads and cancels runs. Methods throw a `PawlError`; an unknown id is `RUN_NOT_FOUND`. */
export class RunsApi {
  constructor(
    private readonly core: Pick<Core, 'broker' | 'clock' | 'runs' | 'jobs' | 'index' | 'indexer'>,
  ) {}

  /**
   * Resolves once the start is durable. If no reducer has recorded it in time, `recorded` is false
   * and the run waits on the reducer's queue. Throws `INVALID_INPUT` or `RUN_ID_CONFLICT`.
   */
  async start(request: unknown, startedBy: string): Promise<{ run: RunView; recorded: boolean }> {
    const { id = randomUUID(), ...checked } = parseStart(request);
    const start = { id, ...checked, startedBy };
    const recorded = await this.send(id, { type: 'start', start });
    return { run: recorded ? await this.get(id) : this.queued(start), recorded };
  }

  async get(id: string): Promise<RunView> {
    return viewRun(await this.existing(id));
  }

  /** Gives the run when it ends, or as it is when the signal aborts. It may be one that has yet to be recorded. */
  async wait(id: string, signal: AbortSignal): Promise<RunView> {
    if (!RUN_ID.test(id)) throw runNotFound(id);
    for await (const _ of changes(this.core, endedTopic(id), signal)) {
      const run = await this.core.runs.load(id);
      if (run?.end) return viewRun(run);
    }
    return this.get(id);
  }

  async list(query: RunQuery): Promise<Page<RunSummary>> {
    return (await currentIndex(this.core)).runs(query);
  }

  /** The events after `seq`. */
  async history(id: string, seq = 0): Promise<HistoryEvent[]> {
    await this.existing(id);
    return (await this.core.runs.history(id)).events.slice(seq);
  }

  /** Yields the events after `seq`, then each new one, until the run ends or the signal aborts. */
  async *follow(id: string, seq: number, signal: AbortSignal): AsyncGenerator<HistoryEvent> {
    await this.existing(id);
    let bookmark: Bookmark | undefined;
    for await (const _ of changes(this.core, changedTopic(id), signal)) {
      const { events, next } = await this.core.runs.history(id, bookmark);
      bookmark = next;
      yield* events.filter((event) => event.seq > seq);
      if (events.some(isEnding)) return;
    }
  }

  /** Cancels a run and its descendants. A run that has ended stays as it is. */
  async cancel(id: string, by: string): Promise<RunView> {
    const run = await this.existing(id);
    if (!run.end && !(await this.send(id, { type: 'cancel', by }))) {
      throw new Unavailable(
        'No reducer answered. The cancellation is queued, and takes effect when one does.',
      );
    }
    return this.get(id);
  }

  private send(runId: string, input: ReducerJob['input']): Promise<boolean> {
    return ask(this.core, (replyTo) => this.core.jobs.input(replyTo, { runId, replyTo, input }));
  }

  private async existing(id: string): Promise<Run> {
    const run = await this.core.runs.load(id);
    if (!run) throw runNotFound(id);
    return run;
  }

  private queued({ id, type, startedBy, conversationId }: Start): RunView {
    return {
      id,
      type,
      status: 'waiting',
      startedBy,
      conversationId,
      createdAt: iso(this.core.clock.now()),
      usage: NO_USAGE,
      waitingOn: { tasks: [], timers: [], children: [], resources: [], queues: ['reducer.inputs'] },
    };
  }
}

function runNotFound(id: string): PawlError {
  return new PawlError('RUN_NOT_FOUND', `There is no run ${JSON.stringify(id)}.`);
}
