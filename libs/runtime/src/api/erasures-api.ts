import { contextText, PawlError, RUN_ID, type Run, type Start } from '@pawl/kernel';
import type { RunQuery } from '@pawl/ports';
import { invalidInput } from '@pawl/protocol';
import pLimit from 'p-limit';
import type { BaseCore } from '../base-core.ts';
import {
  erasureId,
  ErasureLog,
  ERASURES_TOPIC,
  type ErasureSubject,
  type RunToErase,
} from '../erasure-log.ts';
import { requireBroker } from '../require-broker.ts';
import { changes } from '../runs/changes.ts';
import type { Founding } from '../runs/conversations.ts';
import { listedRuns } from '../runs/listed-runs.ts';
import { queuedInConversation, queuedStartOf } from '../runs/queued-starts.ts';
import { runNotFound } from '../runs/runs.ts';
import { currentIndex } from './current-index.ts';
import { awaitRecorded, runsGivenTurn, type QueuedWorkCore } from './queued-work.ts';

const RUNS_AT_ONCE = 64;

type FoundRun = RunToErase & Pick<Start, 'conversationId'>;

export interface ErasureView {
  /** One that is `pending` is durable, and finishes by itself. */
  readonly status: 'erased' | 'pending';
  /** How many runs this request found. Their descendants, and the runs that hold copies of them, are not counted. */
  readonly runs: number;
}

/** Whoever asks for an erasure. */
export interface Requester {
  readonly name: string;
  /** Throws unless they may erase this. Without a `context`, which a pending erasure no longer has, the starter decides. */
  authorize(owner: Pick<Start, 'startedBy' | 'context'>): void;
}

/**
 * Accepts erasures, which the timer service carries out. Each method resolves once its erasure is finished, or is
 * durable and the signal has aborted. Asking again for one that is pending waits for the same one.
 */
export class ErasuresApi {
  private readonly erasures: ErasureLog;

  constructor(private readonly core: Pick<BaseCore, 'store' | 'runs' | 'conversations'> & QueuedWorkCore) {
    this.erasures = new ErasureLog(core);
  }

  /** Throws `RUN_NOT_FOUND`, and `INVALID_INPUT` for a child. */
  eraseRun(runId: string, requester: Requester, until: AbortSignal): Promise<ErasureView> {
    return this.erase({ runId }, requester, until, async () => {
      const queued = RUN_ID.test(runId) ? await queuedStartOf(this.core, runId) : undefined;
      const run = await this.core.runs.load(runId);
      const start = run?.start ?? queued;
      if (!start) return [];
      requester.authorize({ startedBy: start.startedBy, context: run?.context ?? start.context ?? {} });
      if (start.parent) {
        throw invalidInput(
          `Run ${runId} is a child, and its parent holds its input and its result. Erase run ${start.parent.rootId}.`,
        );
      }
      if (queued && !run) await awaitRecorded(this.core, queued);
      return this.load([runId], (found) => mayErase(requester, found));
    });
  }

  /** Throws `CONVERSATION_NOT_FOUND`. */
  eraseConversation(conversationId: string, requester: Requester, until: AbortSignal): Promise<ErasureView> {
    const { conversations } = this.core;
    return this.erase({ conversationId }, requester, until, async () => {
      const queued: Start[] = [];
      for await (const start of queuedInConversation(this.core, conversationId)) queued.push(start);
      const first = (await conversations.founding(conversationId)) ?? queued[0];
      if (!first) return [];
      const { startedBy } = first;
      requester.authorize(ownerOf(first));
      for (const start of queued) await awaitRecorded(this.core, start);

      const { founding, line, left } = await conversations.current(conversationId);
      if (founding) requester.authorize(ownerOf(founding));
      // A start that failed at once never joined, and only the lists have it.
      const listed = await this.listedRoots({ conversationId, startedBy });
      const members = new Set([...left, ...line]);
      return this.load(
        new Set([...members, ...listed]),
        (run) =>
          run.start.conversationId === conversationId &&
          (members.has(run.start.id) || (run.start.startedBy === startedBy && mayErase(requester, run))),
      );
    });
  }

  /**
   * Erases the runs whose context has all of these members now. The lists only propose them, and conversations those
   * that are not listed: each run's own context decides.
   */
  eraseByContext(
    context: Readonly<Record<string, string>>,
    by: string,
    until: AbortSignal,
  ): Promise<ErasureView> {
    const members = Object.entries(context);
    return this.erase({ context }, { name: by, authorize: () => undefined }, until, async () => {
      if (members.length === 0) throw invalidInput('context must name the tenant or a search key.');
      const fits = (run: Run): boolean =>
        members.every(([key, value]) => contextText(run.context, key) === value);
      // A run is given its turn, and then listed, so looking in this order cannot miss it.
      const proposed = new Set([
        ...(await runsGivenTurn(this.core)),
        ...(await this.listedRoots({ context })),
      ]);
      const found = await this.load(proposed, fits);
      const unlisted = (await this.sameConversation(found)).filter((id) => !proposed.has(id));
      return [...found, ...(await this.load(unlisted, fits))];
    });
  }

  private async erase(
    subject: ErasureSubject,
    requester: Requester,
    until: AbortSignal,
    find: () => Promise<FoundRun[]>,
  ): Promise<ErasureView> {
    requireBroker(this.core, 'erasure');
    const id = erasureId(subject);
    const runs = await find();
    if (runs.length === 0 && !('context' in subject)) {
      // The run itself goes before the rest of its erasure is done.
      const pending = await this.erasures.get(id);
      if (!pending) throw subjectNotFound(subject);
      requester.authorize({ startedBy: pending.by });
    } else {
      const contextKeys = 'context' in subject ? Object.keys(subject.context) : undefined;
      const named = runs.map(({ id, createdAt }) => ({ id, createdAt }));
      await this.erasures.request({ id, by: requester.name, contextKeys, runs: named });
    }

    for await (const _ of changes(this.core, ERASURES_TOPIC, until))
      if (!(await this.erasures.get(id))) return { status: 'erased', runs: runs.length };
    return { status: 'pending', runs: runs.length };
  }

  /** The ids of all runs of the conversations that these are in. */
  private async sameConversation(runs: readonly FoundRun[]): Promise<string[]> {
    const conversations = new Set(runs.flatMap(({ conversationId }) => conversationId ?? []));
    const members = await pLimit(RUNS_AT_ONCE).map(conversations, async (id) => {
      const { line, left } = await this.core.conversations.current(id);
      return [...left, ...line];
    });
    return members.flat();
  }

  private async listedRoots(query: Partial<RunQuery>): Promise<Set<string>> {
    const ids = new Set<string>();
    for await (const { id, rootId = id } of listedRuns(await currentIndex(this.core), query)) ids.add(rootId);
    return ids;
  }

  private async load(ids: Iterable<string>, isWanted: (run: Run) => boolean): Promise<FoundRun[]> {
    const found = await pLimit(RUNS_AT_ONCE).map(ids, async (id) => {
      const run = await this.core.runs.load(id);
      return run && isWanted(run)
        ? [{ id, createdAt: run.createdAt, conversationId: run.start.conversationId }]
        : [];
    });
    return found.flat();
  }
}

function ownerOf(first: Start | Founding): Pick<Start, 'startedBy' | 'context'> {
  const { context = {} } = 'admission' in first ? first.admission : first;
  return { startedBy: first.startedBy, context };
}

function mayErase(requester: Requester, { start, context }: Run): boolean {
  try {
    requester.authorize({ startedBy: start.startedBy, context });
    return true;
  } catch {
    return false;
  }
}

export function subjectNotFound(subject: Exclude<ErasureSubject, { context: unknown }>): PawlError {
  if ('runId' in subject) return runNotFound(subject.runId);
  return new PawlError(
    'CONVERSATION_NOT_FOUND',
    `There is no conversation ${JSON.stringify(subject.conversationId)}.`,
  );
}
