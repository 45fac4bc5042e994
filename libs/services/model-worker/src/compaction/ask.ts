import type { ModelResult } from '@pawl/agent';
import {
  addUsage,
  type Fault,
  type ModelRequest,
  type ModelResponse,
  type Outcome,
  type Usage,
} from '@pawl/kernel';
import { planCompaction, planDroppingFiles, type Context, type Plan } from './plan.ts';
import { renderRequest } from './render.ts';
import { reportedTokens, requestTokens } from './size.ts';
import { excerptOf, fitSummary, summaryRequest } from './summary.ts';

/** Makes one call to the provider. Only a turn's text is streamed. */
export type Ask = (request: ModelRequest, purpose: { isTurn: boolean }) => Promise<Outcome<ModelResponse>>;

/** The share of the window that a summary's request may fill. */
const SUMMARY_INPUT = 0.8;
/** How often a summary that is refused as too long is asked for again, with half as much. */
const MOST_HALVINGS = 4;
/** The faults of a summary that say nothing about the next turn, and that an excerpt makes up for. */
const UNUSABLE = ['refused', 'truncated', 'empty', 'malformed', 'unknown_stop', 'context_too_long'];

/** Gives a turn or, if the request does not fit the window, a compaction. Its usage is that of all its calls. */
export async function askWithinWindow(context: Context, ask: Ask): Promise<Outcome<ModelResult>> {
  let usage: Usage | undefined;
  const counted: Ask = async (request, purpose) => {
    const outcome = await ask(request, purpose);
    if (outcome.usage) usage = usage ? addUsage(usage, outcome.usage) : outcome.usage;
    return outcome;
  };
  const outcome = await turnOrCompaction(context, counted);
  if (!usage) return outcome;
  const isCompaction = outcome.ok && outcome.value.compaction;
  return isCompaction ? { ...outcome, usage, value: { ...outcome.value, usage } } : { ...outcome, usage };
}

async function turnOrCompaction(context: Context, ask: Ask): Promise<Outcome<ModelResult>> {
  const { contextTokens, mayRecall } = context;
  const { request, offersRecall } = renderRequest(context.request, mayRecall);
  if (contextTokens !== undefined) {
    const size = sizeOf(request);
    const window = (contextTokens * size.byBytes) / size.estimate;
    const compacted = size.estimate > contextTokens && (await compact(context, size, window, ask));
    if (compacted) return compacted;
  }

  const turn = await ask(request, { isTurn: true });
  if (turn.ok) return offersRecall ? { ...turn, value: { ...turn.value, offeredRecall: true } } : turn;
  if (!isTooLong(turn)) return turn;
  const size = sizeOf(request);
  const compacted = await compact(context, size, size.byBytes, ask);
  if (compacted) return compacted;
  const lastResort = planDroppingFiles(context);
  return lastResort ? resultOf(lastResort, size) : turn;
}

interface Size {
  readonly byBytes: number;
  /** No less than the provider's own count suggests. */
  readonly estimate: number;
}

function sizeOf(request: ModelRequest): Size {
  const byBytes = requestTokens(request);
  return { byBytes, estimate: Math.max(byBytes, reportedTokens(request.messages)) };
}

/** Gives nothing if no compaction would gain enough. */
async function compact(
  context: Context,
  size: Size,
  window: number,
  ask: Ask,
): Promise<Outcome<ModelResult> | undefined> {
  for (let halvings = 0; ; halvings++) {
    const input = (window * SUMMARY_INPUT) / 2 ** halvings;
    const plan = planCompaction(context, window, input);
    if (!plan?.summarize) return plan && resultOf(plan, size);

    const { messages, bytes } = plan.summarize;
    const answer = await ask(summaryRequest(context.request.target, plan.summarize, input), {
      isTurn: false,
    });
    if (!answer.ok && isTooLong(answer) && halvings < MOST_HALVINGS) continue;
    if (!answer.ok && !UNUSABLE.includes(answer.error.reason ?? '')) return answer;
    const written = answer.ok && !answer.value.paused ? answer.value.text.trim() : '';
    return resultOf(plan, size, fitSummary(written || excerptOf(messages, bytes), bytes));
  }
}

/** It has the form of a response, so that whatever observes model calls can read it. */
function resultOf(plan: Plan, { byBytes, estimate }: Size, summary?: string): Outcome<ModelResult> {
  const { transcript, tokens } = plan.finish(summary ?? '');
  const tokensAfter = Math.round((tokens * estimate) / byBytes);
  const compaction = { tokensBefore: estimate, tokensAfter, summary, transcript };
  return {
    ok: true,
    value: { text: summary ?? '', calls: [], raw: null, finishReason: 'compacted', compaction },
  };
}

function isTooLong({ error, retry }: Fault): boolean {
  return error.reason === 'context_too_long' && retry === undefined;
}
