import type { JsonObject, RunView, ToolCall, ToolResult } from '@pawl/kernel';
import { same } from '../audit/answers.ts';
import type { Check, Evidence } from '../audit/evidence.ts';
import { idsIn, type Execution, type Ledger, type Request } from './ledger.ts';
import { WINDOW_TOKENS, type ChatPlan } from './plan.ts';

/** The checks read the ledger. They open a journal only for an interruption, or to excuse a sub-agent's unread answer. */
export interface ChatEvidence extends Evidence {
  readonly plan: ChatPlan;
  readonly ledger: Ledger;
}

// No call that took effect is dropped, and unread results may take half of the window. So it may be full once there
// are more such calls than this, or once their list takes a fifth of it.
const MOST_CALLS_THAT_FIT = 12;
const MOST_LIST_CHARS = (WINDOW_TOKENS * 3) / 5;

export const CHAT_INVARIANTS = {
  'every accepted message ends, and its sender is told': messagesEnd,
  'no message is lost': noneIsLost,
  'no message is heard twice': noneIsHeardTwice,
  'a message is taken only by a run in progress, and ends as that does': mergedRunsEndAlike,
  'an interrupted run begins no call, and finishes those in flight': interruptionsHold,
  'a question takes one answer': questionsTakeOneAnswer,
  'no refund is made unapproved': refundsAreApproved,
  'each call in a request has its result': callsHaveResults,
  'a request knows every call that took effect': effectsAreKnown,
  'no request passes the window while it can be compacted': windowIsKept,
} satisfies Record<string, Check<ChatEvidence>>;

function* messagesEnd({ ledger, plan, witness }: ChatEvidence): Iterable<string> {
  for (const sent of ledger.sent.values()) {
    const { id, chatId, number, ending, answeredWith } = sent;
    if (!ending?.endedAt) {
      yield `${id} never ended.`;
      continue;
    }
    const isOverNats = plan.chats.some((chat) => chat.id === chatId && chat.door === 'nats');
    if (isOverNats && !witness.answers.some(({ run }) => run.id === id && endAlike(run, ending)))
      yield `The result of ${id} was never published.`;
    for (const other of answeredWith.filter((each) => each !== id && each !== ending.answeredBy))
      yield `The start of ${id} was answered with ${other}, which did not take it.`;
    if (ending.answeredBy !== undefined) continue;
    const mayBeInterrupted = ledger
      .sentIn(chatId)
      .some((later) => later.number > number && later.whenBusy === 'interrupt');
    if (ending.status === 'cancelled' && !sent.isCancelled && !mayBeInterrupted)
      yield `${id} was cancelled, and nobody asked for that.`;
    if (ending.error && ending.error.reason !== 'context_too_long')
      yield `${id} failed with ${JSON.stringify(ending.error)}.`;
  }
}

function* noneIsLost({ ledger, chronicle }: ChatEvidence): Iterable<string> {
  const hearings = hearingsIn(ledger);
  for (const { id, whenBusy, ending, isCancelled } of ledger.sent.values()) {
    const taker = ledger.sent.get(ending?.answeredBy ?? id);
    if (!taker || isCancelled || (whenBusy === 'skip' && taker.id !== id)) continue;
    const heardBy = hearings.get(id) ?? [];
    if (ending?.status === 'completed') {
      if (!heardBy.some(({ runId }) => ledger.originOf(runId) === taker))
        yield `${taker.id} completed, and had not heard ${id}.`;
    } else if (heardBy.length === 0) {
      // A run that is cancelled before its turn leaves nothing, and a sub-agent's transcript ends with it.
      const hadNoTurn = taker.isCancelled && !ledger.requests.some(({ runId }) => runId === taker.id);
      const wentToSubAgent = chronicle.all.some(({ run }) => run.start.parent && run.merged?.includes(id));
      if (!hadNoTurn && !wentToSubAgent) yield `No model ever heard ${id}.`;
    }
  }
}

function* noneIsHeardTwice({ ledger }: ChatEvidence): Iterable<string> {
  for (const [id, requests] of hearingsIn(ledger)) {
    const twice = requests.find((request, index) => requests[index + 1] === request);
    if (twice) yield `${nameOf(twice)} had ${id} twice.`;
    const agents = new Set(requests.map(({ runId }) => (runId.includes('~') ? runId : 'the conversation')));
    if (agents.size > 1) yield `${id} was heard by ${[...agents].join(' and by ')}.`;

    const sent = ledger.sent.get(id);
    if (!sent?.ending) continue;
    const { answeredBy = id } = sent.ending;
    if (sent.whenBusy === 'skip' && answeredBy !== id) yield `${id} was skipped, and heard all the same.`;
    const early = requests.find(({ runId }) => numberOf(ledger, runId) < numberOf(ledger, answeredBy));
    if (early && !sent.isCancelled) yield `${nameOf(early)} heard ${id}, which then went to ${answeredBy}.`;
  }
}

function* mergedRunsEndAlike({ ledger }: ChatEvidence): Iterable<string> {
  for (const { id, chatId, number, sentAt, ending, isCancelled } of ledger.sent.values()) {
    if (ending?.answeredBy === undefined) continue;
    const taker = ledger.sent.get(ending.answeredBy);
    if (!taker?.ending) continue;
    const wasInProgress =
      taker.chatId === chatId &&
      taker.number < number &&
      taker.ending.answeredBy === undefined &&
      Date.parse(taker.ending.endedAt ?? '') >= sentAt;
    if (!wasInProgress) yield `${id} was taken by ${taker.id}, which was not in progress.`;
    if (ledger.requests.some(({ runId }) => runId === id)) yield `${id} was taken, and also ran.`;
    if (!endAlike(ending, taker.ending) && !(isCancelled && ending.status === 'cancelled'))
      yield `${id} is ${ending.status}, and ${taker.id}, which took it, is ${taker.ending.status}.`;
  }
}

/** A call that was handed over before the interruption may reach its tool afterwards. */
function* interruptionsHold({ ledger, chronicle }: ChatEvidence): Iterable<string> {
  for (const { runId, effectId } of [...ledger.executions, ...ledger.requests]) {
    const history = chronicle.histories.get(runId);
    const interruption = history?.all('run.interrupted').find(({ author }) => author === runId);
    if (interruption && (history?.opening(effectId)?.tick ?? Infinity) >= interruption.tick)
      yield `${runId} began ${effectId} after its interruption.`;
  }
  for (const request of ledger.requests) {
    const chat = ledger.sentIn(ledger.originOf(request.runId)?.chatId ?? '');
    const isUnknown = /TOOL_OUTCOME_UNKNOWN|outcome\W+unknown/.test(JSON.stringify(request.messages));
    if (isUnknown && chat.length > 0 && !chat.some(({ isCancelled }) => isCancelled))
      yield `${nameOf(request)} was told of a call that was cut off, and nobody had cancelled a run.`;
  }
}

function* questionsTakeOneAnswer({ ledger }: ChatEvidence): Iterable<string> {
  const answers = new Map<string, Set<string>>();
  const note = (question: string, ids: readonly string[]): unknown =>
    answers.set(question, new Set([...(answers.get(question) ?? []), ...ids]));
  for (const request of ledger.requests.filter(({ runId }) => ledger.originOf(runId))) {
    for (const { call, result } of pairsIn(request))
      if (call.name === 'pawl__ask') note(argsOf(call).question as string, idsIn(result));
  }
  for (const { id, question, outcome, taskId } of ledger.replies) {
    if (outcome === 'refused' && answers.get(question)?.has(id)) yield `${id} was refused, and was heard.`;
    if (outcome === 'confirmed' && ledger.originOf(taskId.replace(/\..*/, ''))) note(question, [id]);
  }
  for (const [question, ids] of answers)
    if (ids.size > 1) yield `${question} took ${[...ids].join(' and ')}.`;
}

function* refundsAreApproved({ ledger }: ChatEvidence): Iterable<string> {
  for (const { tool, args, tick } of ledger.executions) {
    if (tool === 'refund' && tick < (ledger.approvals.get(args.ref as string) ?? Infinity))
      yield `The refund ${args.ref as string} was made without an approval.`;
  }
}

function* callsHaveResults({ ledger }: ChatEvidence): Iterable<string> {
  for (const request of ledger.requests) {
    const { messages } = request;
    for (const [index, message] of [...messages, undefined].entries()) {
      const before = messages[index - 1];
      const calls = before?.role === 'assistant' ? before.response.calls.length : 0;
      const results = message?.role === 'tool' ? message.results.length : 0;
      if (calls !== results) yield `${nameOf(request)} has ${results} results for ${calls} calls.`;
    }
  }
}

/** Quoting adds only backslashes, so arguments are compared without them. */
function* effectsAreKnown({ ledger, trace }: ChatEvidence): Iterable<string> {
  const unquoted = (value: unknown): string => JSON.stringify(value).replaceAll('\\', '');
  for (const request of ledger.requests.filter(({ isSummary }) => !isSummary)) {
    const pairs = pairsIn(request);
    const told = unquoted(request.messages.filter(({ role }) => role !== 'assistant'));
    for (const { args, runId } of ledger.executions.filter((each) => mustKnow(request, each, ledger))) {
      const pair = pairs.find(({ call }) => same(argsOf(call), args));
      const isKnown = pair
        ? !/TOOL_NOT_RUN|AGENT_REJECTED/.test(pair.result.content)
        : told.includes(unquoted(args));
      if (!isKnown) yield `${nameOf(request)} was not told that ${args.ref as string} was made.`;
      if (!pair) trace.count(`call known after ${runId.includes('~') ? 'its sub-agent ended' : 'a summary'}`);
    }
  }
}

function* windowIsKept({ ledger, plan }: ChatEvidence): Iterable<string> {
  const mayBeFull = (request: Request): boolean => {
    if (request.messages.some((message) => message.role === 'user' && message.text.length > MOST_LIST_CHARS))
      return true;
    const chatId = ledger.originOf(request.runId)?.chatId;
    const calls = ledger.requests
      .filter(({ runId }) => ledger.originOf(runId)?.chatId === chatId)
      .flatMap(pairsIn)
      .filter(({ call }) => !['shop__look', 'pawl__ask'].includes(call.name));
    return new Set(calls.map(({ call }) => JSON.stringify(call))).size > MOST_CALLS_THAT_FIT;
  };
  for (const request of plan.window === 'contextTokens' ? ledger.requests : []) {
    if (request.tokens > WINDOW_TOKENS && ledger.originOf(request.runId) && !mayBeFull(request))
      yield `${nameOf(request)} had ${request.tokens} tokens.`;
  }
  for (const { id, ending } of ledger.sent.values()) {
    const last = ledger.requests.findLast(({ runId, isSummary }) => runId === id && !isSummary);
    if (last && ending?.error?.reason === 'context_too_long' && !mayBeFull(last))
      yield `${id} failed at the window.`;
  }
}

/** A sub-agent that answers speaks for its own calls. */
function mustKnow(request: Request, { runId, turn }: Execution, ledger: Ledger): boolean {
  const [asker, maker] = [ledger.sent.get(request.runId), ledger.originOf(runId)];
  if (runId === request.runId) return turn < request.turn;
  if (!asker || asker.chatId !== maker?.chatId || maker.number >= asker.number) return false;
  return runId === maker.id || !ledger.answered.has(runId);
}

/** The requests that had each message or reply, once for each time that they had it. Forks are left out. */
function hearingsIn(ledger: Ledger): Map<string, Request[]> {
  const hearings = new Map<string, Request[]>();
  for (const request of ledger.requests.filter(({ runId }) => ledger.originOf(runId)))
    for (const id of idsIn(request.messages)) hearings.set(id, [...(hearings.get(id) ?? []), request]);
  return hearings;
}

export function pairsIn({ messages }: Request): { call: ToolCall; result: ToolResult }[] {
  return messages.flatMap((message, index) => {
    const next = messages[index + 1];
    if (message.role !== 'assistant' || next?.role !== 'tool') return [];
    return message.response.calls.flatMap((call, position) => {
      const result = next.results[position];
      return result ? [{ call, result }] : [];
    });
  });
}

function argsOf(call: ToolCall): JsonObject {
  return 'args' in call ? call.args : {};
}

function endAlike(a: RunView, b: RunView): boolean {
  return same([a.status, a.output ?? null, a.error ?? null], [b.status, b.output ?? null, b.error ?? null]);
}

function numberOf(ledger: Ledger, runId: string): number {
  return ledger.originOf(runId)?.number ?? 0;
}

function nameOf({ runId, effectId }: Request): string {
  return `${runId}.${effectId}`;
}
