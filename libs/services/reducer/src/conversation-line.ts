import { openQuestion, rootOf, type MessageInput, type Prompt, type Run, type Start } from '@pawl/kernel';
import type { Leave } from '@pawl/protocol';
import { liveTree, type BaseCore } from '@pawl/runtime';
import pLimit from 'p-limit';

const RUNS_AT_ONCE = 32;

/**
 * Moves runs into and out of their conversation's line, and offers the run in progress the messages that wait
 * behind it. Each step may be repeated.
 */
export class ConversationLine {
  constructor(private readonly core: Pick<BaseCore, 'runs' | 'conversations'>) {}

  async join(conversationId: string, start: Start): Promise<void> {
    const line = await this.core.conversations.join(conversationId, start, () =>
      this.isLiveIn(conversationId, start.id),
    );
    if (line.length > 1) await this.offerMessages(conversationId);
  }

  /** The runs that were merged into it end first, and leave with it, so that none of them ever gets the turn. */
  async leave(runId: string, { conversationId, tookTurn }: Leave): Promise<void> {
    const { runs, conversations } = this.core;
    const run = await runs.load(runId);
    // It has left and been erased, and its id is free for a new run.
    if (!run && !(await conversations.line(conversationId)).includes(runId)) return;
    const { end, merged = [], answeredBy } = run ?? {};
    const ending = end && ({ type: end.type, data: end.data } as typeof end);
    const ended = ending ? merged : [];
    await pLimit(RUNS_AT_ONCE).map(ended, (id) => runs.apply(id, { type: 'merge', runId, ending }));
    const line = await conversations.leave(conversationId, runId, tookTurn, ended);
    if (line.length > 1 && answeredBy === undefined) await this.offerMessages(conversationId);
  }

  /** The run has put a question to its starter, which a message that already waits may answer. */
  async answerQuestion(runId: string): Promise<void> {
    const { runs } = this.core;
    const run = await runs.load(runId);
    const { conversationId } = (run && (await runs.load(rootOf(run))))?.start ?? {};
    if (conversationId !== undefined) await this.offerMessages(conversationId);
  }

  /** Goes in the order of the line, so that reducers which do this at once cannot reorder the messages. */
  private async offerMessages(conversationId: string): Promise<void> {
    const { runs, conversations } = this.core;
    const [first, ...waiting] = await conversations.places(conversationId);
    if (!first || waiting.length === 0) return;
    let tree = await liveTree(runs, first.runId);
    const taken = new Set(tree[0]?.merged);
    for (const { runId, whenBusy } of waiting.filter(({ runId }) => !taken.has(runId))) {
      const [current] = tree;
      if (!current || current.end || current.interruption) return;
      const asker = whenBusy === 'skip' ? undefined : tree.find(openQuestion);
      const waiter = asker || whenBusy !== 'queue' ? await runs.load(runId) : undefined;
      if (!waiter || waiter.end) continue;
      await this.offer(conversationId, messageOf(waiter), current, asker);
      tree = await liveTree(runs, first.runId);
    }
  }

  /** A prompt goes only into the journal of a run that takes it, and only while its own run is live. Erasure needs both. */
  private async offer(
    conversationId: string,
    message: MessageInput,
    current: Run,
    asker?: Run,
  ): Promise<void> {
    const { runs } = this.core;
    const { runId, by } = message;
    const isRepeat = async (): Promise<boolean> => !(await this.isLiveIn(conversationId, runId));
    const takes = async ({ start }: Run, offered: MessageInput): Promise<boolean> =>
      (await runs.apply(start.id, offered, { isRepeat })).state?.merged?.includes(runId) ?? false;
    // Once a sub-agent has taken a message as its answer, the conversation's run has nothing more to hear.
    const hasAnswered = asker !== undefined && (await takes(asker, { ...message, whenBusy: 'queue' }));
    if (!hasAnswered && message.whenBusy === 'interrupt')
      await runs.apply(
        current.start.id,
        { type: 'interrupt', runId, by },
        { isRepeat: async (run) => run.merged?.includes(runId) === true || isRepeat() },
      );
    else if (await takes(current, hasAnswered ? { ...message, whenBusy: 'skip', prompt: '' } : message))
      await runs.apply(runId, { type: 'merge', runId: current.start.id });
  }

  private async isLiveIn(conversationId: string, runId: string): Promise<boolean> {
    const run = await this.core.runs.load(runId);
    return run?.start.conversationId === conversationId && !run.end;
  }
}

/** What a run is not to hear of a message stays out of its journal. */
function messageOf({ start, createdAt }: Run): MessageInput {
  const { id: runId, whenBusy = 'queue', startedBy: by, input } = start;
  const prompt = whenBusy === 'skip' ? '' : (input.prompt as Prompt);
  return { type: 'message', runId, whenBusy, prompt, by, sentAt: createdAt };
}
