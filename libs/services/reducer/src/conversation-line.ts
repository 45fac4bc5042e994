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
    const line = await this.core.conversations.join(conversationId, start);
    if (line.length > 1) await this.offerMessages(conversationId);
  }

  /** The runs that were merged into it end first, and leave with it, so that none of them ever gets the turn. */
  async leave(runId: string, { conversationId, tookTurn }: Leave): Promise<void> {
    const { runs, conversations } = this.core;
    const { end, merged = [], answeredBy } = (await runs.load(runId)) ?? {};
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
      await this.offer(messageOf(waiter), current, asker);
      tree = await liveTree(runs, first.runId);
    }
  }

  private async offer(message: MessageInput, current: Run, asker = current): Promise<void> {
    const { runs } = this.core;
    const takes = async ({ start }: Run, offered: MessageInput): Promise<boolean> =>
      (await runs.apply(start.id, offered)).state?.merged?.includes(message.runId) ?? false;
    // A sub-agent takes a message only as its answer. The conversation's run then has nothing more to hear.
    const hasAnswered = asker !== current && (await takes(asker, { ...message, whenBusy: 'queue' }));
    if (await takes(current, hasAnswered ? { ...message, whenBusy: 'skip', prompt: '' } : message))
      await runs.apply(message.runId, { type: 'merge', runId: current.start.id });
  }
}

/** What a run is not to hear of a message stays out of its journal. */
function messageOf({ start, createdAt }: Run): MessageInput {
  const { id: runId, whenBusy = 'queue', startedBy: by, input } = start;
  const prompt = whenBusy === 'skip' ? '' : (input.prompt as Prompt);
  return { type: 'message', runId, whenBusy, prompt, by, sentAt: createdAt };
}
