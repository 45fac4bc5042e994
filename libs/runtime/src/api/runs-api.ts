import { randomUUID } from 'node:crypto';
import {
  incidentOf,
  iso,
  NO_USAGE,
  PawlError,
  RUN_ID,
  sameStart,
  startConflict,
  type Confinement,
  type Entry,
  type HistoryEvent,
  type Run,
  type RunSummary,
  type RunView,
  type Start,
  type TraceContext,
} from '@pawl/kernel';
import { Unavailable, type Page, type RunQuery } from '@pawl/ports';
import { parseFork, parseStart, type ReducerJob, type TextPiece } from '@pawl/protocol';
import { confineStart, definitionRefusal } from '../admissions/confinement.ts';
import { hearText } from '../calls/live-text.ts';
import type { BaseCore } from '../base-core.ts';
import { changes } from '../runs/changes.ts';
import { liveTree } from '../runs/live-tree.ts';
import { changedTopic, endedTopic } from '../runs/outbox.ts';
import { queuedStartOf } from '../runs/queued-starts.ts';
import { bookmarkAt, runNotFound } from '../runs/runs.ts';
import { currentIndex } from './current-index.ts';

/** Starts, reads and cancels runs. Methods throw a `PawlError`; an unknown id is `RUN_NOT_FOUND`. */
export class RunsApi {
  constructor(
    private readonly core: Pick<
      BaseCore,
      | 'store'
      | 'broker'
      | 'values'
      | 'clock'
      | 'runs'
      | 'reducer'
      | 'index'
      | 'indexer'
      | 'startGate'
      | 'admissions'
    >,
  ) {}

  /**
   * Resolves once the start is durable and, given `until`, once the run has ended or that signal has aborted.
   * If the run in progress in its conversation takes its message, that run is given in its place.
   * If no reducer has recorded it by then, `recorded` is false and the run waits on the reducer's queue.
   * Throws `INVALID_INPUT`, `FORBIDDEN`, `RUN_ID_CONFLICT`, `CONVERSATION_CONFLICT`, `BACKLOG_FULL` or `STORE_FULL`.
   */
  async start(
    request: unknown,
    starter: string | Pick<Start, 'startedBy' | 'confined' | 'confinement' | 'trace'>,
    until?: AbortSignal,
  ): Promise<{ run: RunView; recorded: boolean }> {
    const {
      id = randomUUID(),
      type,
      input,
      context,
      conversationId,
      whenBusy,
      priority,
    } = parseStart(request);
    const start = confineStart({
      id,
      type,
      input,
      context,
      conversationId,
      whenBusy,
      priority,
      ...(typeof starter === 'string' ? { startedBy: starter } : starter),
    });
    const refusal = definitionRefusal(start);
    if (refusal) throw PawlError.of(refusal);
    await this.assertFitsConversation(start);
    const room = await this.core.startGate?.admit(start, () => this.isAccepted(id));
    const confirmed = await this.core.reducer.ask(id, { type: 'start', start }).finally(() => room?.close());
    const { runs } = this.core;
    const answering = confirmed && conversationId !== undefined ? await this.answeringRunId(start) : id;
    const run = await (until ? this.loadWhenEnded(answering, until) : runs.load(answering));
    if (!run) return { run: this.queued(start), recorded: false };
    if (!confirmed && !sameStart(run.start, start)) throw PawlError.of(startConflict(id));
    return { run: this.core.runs.view(run), recorded: true };
  }

  /** The start of a run, or one that is still queued. It has until the signal aborts to be recorded. */
  async expect(id: string, signal: AbortSignal): Promise<Start> {
    if (!RUN_ID.test(id)) throw runNotFound(id);
    for await (const _ of changes(this.core, changedTopic(id), signal)) {
      const run = await this.core.runs.load(id);
      // A run in a conversation has that one's context, even if its start gave none.
      if (run) return { ...run.start, context: run.context };
    }
    return (await queuedStartOf(this.core, id)) ?? (await this.existing(id)).start;
  }

  async get(id: string): Promise<RunView> {
    return this.core.runs.view(await this.existing(id));
  }

  /** Gives the run when it ends, or as it is when the signal aborts. It may be one that has yet to be recorded. */
  async wait(id: string, signal: AbortSignal): Promise<RunView> {
    const run = RUN_ID.test(id) && (await this.loadWhenEnded(id, signal));
    if (!run) throw runNotFound(id);
    return this.core.runs.view(run);
  }

  async list(query: RunQuery): Promise<Page<RunSummary>> {
    return (await currentIndex(this.core)).runs(query);
  }

  /** The events after `seq`. */
  async history(id: string, seq = 0): Promise<HistoryEvent[]> {
    await this.existing(id);
    return (await this.core.runs.history(id, bookmarkAt(seq))).events;
  }

  /** Whether the run has ended, and has no event after `seq`. */
  async isOver(id: string, seq: number): Promise<boolean> {
    const run = await this.existing(id);
    return run.end !== undefined && run.seq <= seq;
  }

  /** What the run's model writes from now on, until the run ends or the signal aborts. */
  followText(id: string, signal: AbortSignal): AsyncIterable<TextPiece> {
    return hearText(this.core.store, id, () => this.loadWhenEnded(id, signal));
  }

  /** Cancels a run and its descendants, or a start that is still queued. A run that has ended stays as it is. */
  async cancel(id: string, by: string): Promise<RunView> {
    const queued = RUN_ID.test(id) && (await queuedStartOf(this.core, id));
    if (queued || !(await this.existing(id)).end) await this.order(id, { type: 'cancel', by });
    return this.get(id);
  }

  /** Makes the incidents of a run and its descendants try again now. Throws `NO_INCIDENT` if there is none. */
  async retry(id: string, by: string): Promise<RunView> {
    await this.existing(id);
    const stuck = (await liveTree(this.core.runs, id)).filter(incidentOf);
    if (stuck.length === 0) {
      throw new PawlError(
        'NO_INCIDENT',
        `Run ${id} has no incident to retry. To go on from an earlier step, fork it.`,
      );
    }
    await Promise.all(stuck.map(({ start }) => this.order(start.id, { type: 'retry', by })));
    return this.get(id);
  }

  /** Gives the new run. Throws `INVALID_INPUT`, `AGENT_SPEC_ERROR`, `RUN_ID_CONFLICT` or `STORE_FULL`, and then makes none. */
  async fork(
    runId: string,
    request: unknown,
    by: string,
    trace?: TraceContext,
    confinement?: Confinement,
  ): Promise<RunView> {
    const { id = randomUUID(), at, ref, variables } = parseFork(request);
    const original = await this.existing(runId);
    const room = await this.core.startGate?.admitFork(original, () => this.isAccepted(id));
    const fork = { runId, seq: at, by, ref, variables, trace, confinement };
    await this.order(id, { type: 'fork', fork }).finally(() => room?.close());
    return this.get(id);
  }

  /** Every entry of the run: its inputs, and the events that were decided from them. */
  async journal(id: string): Promise<Entry[]> {
    const entries = await this.core.runs.entries(id);
    if (entries.length === 0) throw runNotFound(id);
    return entries;
  }

  /** A start that repeats an accepted one is let through, so that its caller learns what became of it. */
  private async assertFitsConversation(start: Start): Promise<void> {
    const refusal = await this.core.admissions.conversationRefusal(start);
    if (refusal?.code !== 'CONVERSATION_CONFLICT') return;
    if (!((await queuedStartOf(this.core, start.id)) ?? (await this.core.runs.load(start.id))))
      throw PawlError.of(refusal);
  }

  /** A caller may not read another's run, such as an admin's in their conversation. They get their own, which ends alike. */
  private async answeringRunId({ id, startedBy, confined }: Start): Promise<string> {
    const { answeredBy } = (await this.core.runs.load(id)) ?? {};
    if (answeredBy === undefined || !confined) return answeredBy ?? id;
    return (await this.core.runs.load(answeredBy))?.start.startedBy === startedBy ? answeredBy : id;
  }

  private async isAccepted(id: string): Promise<boolean> {
    return Boolean((await queuedStartOf(this.core, id)) ?? (await this.core.runs.load(id)));
  }

  private async order(runId: string, input: ReducerJob['input']): Promise<void> {
    if (await this.core.reducer.ask(runId, input)) return;
    throw new Unavailable(
      `No reducer answered. The ${input.type} of run ${runId} is queued, and takes effect when one does.`,
    );
  }

  private async loadWhenEnded(id: string, signal: AbortSignal): Promise<Run | undefined> {
    for await (const _ of changes(this.core, endedTopic(id), signal)) {
      const run = await this.core.runs.load(id);
      if (run?.end) return run;
    }
    return this.core.runs.load(id);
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
