import {
  findPending,
  openQuestion,
  rootOf,
  type Forwarding,
  type Input,
  type MessageInput,
  type Prompt,
  type Run,
  type Start,
  type WhenBusy,
} from '@pawl/kernel';
import type { Leave } from '@pawl/protocol';
import { liveTree, type BaseCore } from '@pawl/runtime';
import pLimit from 'p-limit';

const RUNS_AT_ONCE = 32;

/**
 * Moves runs into and out of their conversation's line, and offers the run in progress the messages that wait
 * behind it. That run's journal records where each message goes before it goes there, so no message goes to two
 * places. Each step may be repeated.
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
    const { end, merged = [], forwarded = [], answeredBy } = run ?? {};
    const ending = end && ({ type: end.type, data: end.data } as typeof end);
    const ended = ending ? [...merged] : [];
    for (const forwarding of ending ? forwarded : [])
      if (!ended.includes(forwarding.runId) && (await this.deliver(conversationId, forwarding)))
        ended.push(forwarding.runId);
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
    // The reducer that had the last message taken may not have got as far as telling that message's run.
    const done = new Set(tree[0]?.merged?.slice(0, -1));
    for (const { runId, whenBusy } of waiting.filter(({ runId }) => !done.has(runId))) {
      for (let isDue = mayTake(tree, runId, whenBusy); isDue;) {
        isDue = await this.offer(conversationId, runId, tree);
        tree = await liveTree(runs, first.runId);
      }
    }
  }

  /** Takes a message one step on. True if it must be offered again, to the tree as that then is. */
  private async offer(conversationId: string, runId: string, tree: readonly Run[]): Promise<boolean> {
    const { runs } = this.core;
    const [current] = tree;
    const waiter = isOpen(current) ? await runs.load(runId) : undefined;
    if (!current || !waiter || waiter.end || waiter.answeredBy !== undefined) return false;

    const forwardings = forwardingsOf(current, runId);
    const last = forwardings.at(-1);
    const message = messageOf(waiter);
    const hasAnswered = last !== undefined && (await this.deliver(conversationId, last));
    const asker = hasAnswered || message.whenBusy === 'skip' ? undefined : tree.find(openQuestion);
    // Once a sub-agent has taken a message as its answer, the conversation's run has nothing more to hear.
    const input = hasAnswered
      ? { ...message, whenBusy: 'skip' as const, prompt: '' }
      : inputFor(message, current, asker);
    const isTaken = (run?: Run): boolean => run?.merged?.includes(runId) ?? false;
    const isForwardedAnew = (run?: Run): boolean => forwardingsOf(run, runId).length > forwardings.length;
    const { state } = await runs.apply(current.start.id, input, {
      isRepeat: async (run) =>
        isTaken(run) || isForwardedAnew(run) || !(await this.isLiveIn(conversationId, runId)),
    });
    if (!isTaken(state)) return asker !== undefined || isForwardedAnew(state);
    await runs.apply(runId, { type: 'merge', runId: current.start.id });
    return false;
  }

  /** Whether the question took the message. A question that has closed never opens again, so a no is final. */
  private async deliver(conversationId: string, { runId, to }: Forwarding): Promise<boolean> {
    const { runs } = this.core;
    const waiter = await runs.load(runId);
    if (!waiter) return false;
    const { state } = await runs.apply(
      to.runId,
      { ...messageOf(waiter), whenBusy: 'queue' },
      {
        isRepeat: async (run) =>
          !findPending(run, to.taskId) || !(await this.isLiveIn(conversationId, runId)),
      },
    );
    return state?.merged?.includes(runId) ?? false;
  }

  /** A prompt goes only into the journal of a run that takes it, and only while its own run is live. Erasure needs both. */
  private async isLiveIn(conversationId: string, runId: string): Promise<boolean> {
    const run = await this.core.runs.load(runId);
    return run?.start.conversationId === conversationId && !run.end;
  }
}

function isOpen(run: Run | undefined): run is Run {
  return run !== undefined && !run.end && !run.interruption;
}

/** Spares the loading of a run that only waits for its turn. */
function mayTake(tree: readonly Run[], runId: string, whenBusy: WhenBusy): boolean {
  const [current] = tree;
  if (!isOpen(current)) return false;
  const isUnderWay = current.merged?.at(-1) === runId || forwardingsOf(current, runId).length > 0;
  return whenBusy !== 'queue' || isUnderWay || tree.some(openQuestion);
}

function forwardingsOf(run: Run | undefined, runId: string): Forwarding[] {
  return run?.forwarded?.filter((forwarding) => forwarding.runId === runId) ?? [];
}

/** An open question comes before whatever the message would otherwise do. */
function inputFor(message: MessageInput, current: Run, asker: Run | undefined): Input {
  const { runId, whenBusy, by } = message;
  const question = asker && openQuestion(asker);
  if (!question) return whenBusy === 'interrupt' ? { type: 'interrupt', runId, by } : message;
  if (asker === current) return message;
  return { ...message, prompt: '', forwardTo: { runId: asker.start.id, taskId: question.id } };
}

/** What a run is not to hear of a message stays out of its journal. */
function messageOf({ start, createdAt }: Run): MessageInput {
  const { id: runId, whenBusy = 'queue', startedBy: by, input } = start;
  const prompt = whenBusy === 'skip' ? '' : (input.prompt as Prompt);
  return { type: 'message', runId, whenBusy, prompt, by, sentAt: createdAt };
}
