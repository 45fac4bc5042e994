import { CONVERSATION } from '@pawl/agent';
import { findPending, isEnding, isQueued, openQuestion, type Ending, type HistoryEvent } from '@pawl/kernel';
import {
  changedTopic,
  changes,
  followDrafts,
  followTree,
  HistoryApi,
  liveTree,
  queuedStartOf,
  runNotFound,
  type BaseCore,
  type Draft,
  type ReaderMemory,
} from '@pawl/runtime';
import { interleave } from '../a2a/interleave.ts';
import { Addressee } from './addressee.ts';
import type { Chunk } from './chunks.ts';
import { MessageWriter } from './message-writer.ts';
import type { RunEvent } from './tool-parts.ts';

/** `askedAt` is the run's `seq` at a moment when it or a descendant had an open question. */
type News = { event: HistoryEvent } | { draft: Draft } | { askedAt: number | undefined };

/**
 * Streams the responses of a conversation to one reader. Each message is a run, and its response is the assistant
 * message with that run's id. They are made from the journal, so any replica gives the same, at any time.
 */
export class Responses {
  constructor(
    private readonly core: BaseCore,
    private readonly memory: ReaderMemory,
  ) {}

  /** The messages of a conversation whose responses are not over, oldest first. */
  async unfinished(conversationId: string): Promise<string[]> {
    const line = await this.core.conversations.line(conversationId);
    const [runId] = line;
    if (runId === undefined) return [];
    const run = await this.core.runs.load(runId);
    const past =
      !run || run.end ? new Set([runId, ...(run?.merged ?? [])]) : (await this.addresseeOf(runId)).past;
    return line.filter((messageId) => !past.has(messageId));
  }

  /** One whole response after another. A repeat that was skipped is given the response in progress. */
  async *to(messageIds: readonly string[], signal: AbortSignal): AsyncGenerator<Chunk> {
    for (const sent of messageIds) {
      const messageId = (await this.isRepeat(sent))
        ? (await this.addresseeOf(await this.answeringRun(sent, signal))).current
        : sent;
      yield { type: 'start', messageId };
      const runId = await this.answeringRun(messageId, signal);
      yield { type: 'message-metadata', messageMetadata: { runId } };
      yield* this.content(runId, messageId, signal);
    }
  }

  private async *content(runId: string, messageId: string, signal: AbortSignal): AsyncGenerator<Chunk> {
    const writer = new MessageWriter(runId);
    const addressee = new Addressee(runId, (id) => this.isRepeat(id));
    const isCurrent = (): boolean => addressee.current === messageId;
    let seq = 0;
    let draft: Draft | undefined;
    let askedAt: number | undefined;

    for await (const news of this.follow(runId, signal)) {
      if ('draft' in news) draft = news.draft;
      else if ('askedAt' in news) askedAt = news.askedAt;
      else {
        seq = news.event.seq;
        const event = news.event as unknown as RunEvent;
        const wasCurrent = isCurrent();
        // What goes to other responses is written too, and thrown away, so that the writer knows the run's calls.
        const chunks = writer.apply(event);
        if (wasCurrent) yield* chunks;
        await addressee.apply(event);
        if (isEnding(event) || addressee.past.has(messageId)) {
          const last = wasCurrent ? writer : new MessageWriter(runId);
          return yield* isEnding(event) ? last.end(event as Ending) : last.pause('continued');
        }
        if (isCurrent() && !wasCurrent) yield* writer.restart();
      }
      if (!isCurrent()) continue;
      if (draft) yield* writer.draft(draft);
      if (askedAt !== undefined && seq >= askedAt && (yield* this.showQuestions(runId, seq, writer)))
        return yield* writer.pause('asked');
    }
  }

  /** True if the response should end: the run is still at `seq`, waits for an answer, and has no call under way. */
  private async *showQuestions(
    runId: string,
    seq: number,
    writer: MessageWriter,
  ): AsyncGenerator<Chunk, boolean> {
    const tree = await liveTree(this.core.runs, runId);
    const asker = tree.find(openQuestion);
    const question = asker && openQuestion(asker);
    if (!question || tree[0]?.seq !== seq) return false;
    yield* writer.ask(asker.start.id, question);
    return !tree[0].pending.some(isQueued);
  }

  private async *follow(runId: string, hungUp: AbortSignal): AsyncGenerator<News> {
    const { core } = this;
    const done = new AbortController();
    const sources: AsyncIterable<News>[] = [
      mapped(this.historyOf(runId).follow(0, done.signal), (event) => ({ event })),
      mapped(followDrafts(core.store, runId, done.signal), (draft) => ({ draft })),
      mapped(followTree(core, runId, done.signal), (tree) => ({
        askedAt: tree.some(openQuestion) ? tree[0]?.seq : undefined,
      })),
    ];
    try {
      yield* interleave(sources, hungUp);
    } finally {
      done.abort();
    }
  }

  /** Waits until the message has its turn, or the run in progress has taken it. */
  private async answeringRun(messageId: string, signal: AbortSignal): Promise<string> {
    const { core } = this;
    for await (const _ of changes(core, changedTopic(messageId), signal)) {
      const run = await core.runs.load(messageId);
      if (run?.answeredBy !== undefined) return run.answeredBy;
      if (run && !findPending(run, CONVERSATION)) return messageId;
      if (!run && !(await queuedStartOf(core, messageId)) && !(await core.runs.load(messageId)))
        throw runNotFound(messageId);
    }
    throw signal.reason;
  }

  private async addresseeOf(runId: string): Promise<Addressee> {
    const addressee = new Addressee(runId, (id) => this.isRepeat(id));
    if (!(await this.core.runs.load(runId))?.merged) return addressee;
    for await (const event of this.historyOf(runId).events(0))
      await addressee.apply(event as unknown as RunEvent);
    return addressee;
  }

  private historyOf(runId: string): HistoryApi {
    return new HistoryApi(this.core, runId, this.memory, { withAllTurns: true });
  }

  private async isRepeat(messageId: string): Promise<boolean> {
    return (await this.core.runs.load(messageId))?.start.whenBusy === 'skip';
  }
}

async function* mapped<T, U>(items: AsyncIterable<T>, map: (item: T) => U): AsyncGenerator<U> {
  for await (const item of items) yield map(item);
}
