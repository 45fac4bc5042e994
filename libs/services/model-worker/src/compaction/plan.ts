import {
  numberMessages,
  type CompactedTranscript,
  type ContextSettings,
  type NumberedMessage,
} from '@pawl/agent';
import { filesIn, type ModelRequest } from '@pawl/kernel';
import { actionsIn, digestMessage, fitActions } from './digest.ts';
import { withRefusedFiles } from './refusals.ts';
import { RECALL_OFFER, renderRequest } from './render.ts';
import { clearResults, detach, dropFiles, fitResults, tokensOf } from './shorten.ts';
import { BYTES_PER_TOKEN, requestTokens } from './size.ts';

/** A compaction must leave at most this share of the request. That bounds how often one is paid for and stored. */
const MOST_LEFT = 0.9;
/** What it aims to leave, where half of the free window would gain too little. */
const AIM_LEFT = 0.85;
/** The share of a request that is summarised at least, when the old turns are too many for one call. */
const LEAST_CHUNK = 0.3;
const SUMMARY_TOKENS = { least: 32, most: 4000 };

/** An agent's request, with all of its conversation that the model is shown. */
export interface Context extends ContextSettings {
  readonly request: ModelRequest;
}

/** A compaction that is sure to gain enough. Sizes are in tokens as bytes give them. */
export interface Plan {
  /** The messages to summarise, and the most bytes that their summary may take as JSON. */
  readonly summarize?: { readonly messages: readonly NumberedMessage[]; readonly bytes: number };
  finish(summary: string): { transcript: CompactedTranscript; tokens: number };
}

/** A transcript, taken apart. */
interface Layout {
  readonly prompt: NumberedMessage;
  /** All before the run's last turn, but for the prompt. */
  readonly old: readonly NumberedMessage[];
  /** The run's last turn and what followed it, which the model has yet to read. */
  readonly newest: readonly NumberedMessage[];
  /** What no compaction can shrink: the instruction, the tools and the prompt. */
  readonly fixed: number;
}

/**
 * Plans to fill about half of what the window has free beside the fixed part. `chunk` is how much one summary should
 * read. Gives nothing if no compaction gains a tenth.
 */
export function planCompaction(context: Context, window: number, chunk: number): Plan | undefined {
  const size = requestTokens(renderRequest(context.request, context.mayRecall).request);
  const whole = layOut(context);
  const budget = whole ? Math.min((window - whole.fixed) / 2, size * AIM_LEFT - whole.fixed) : 0;
  if (!whole || budget <= 0) return undefined;

  const layout = { ...whole, newest: fitResults(whole.newest, budget) };
  const { old, newest } = layout;
  const forOld = Math.max(budget - tokensOf(newest), budget / 2);
  const gains = (plan: Plan): boolean =>
    plan.finish('x'.repeat(plan.summarize?.bytes ?? 0)).tokens <= size * MOST_LEFT;

  const cleared = clearResults(old, forOld);
  const clearing: Plan = { finish: () => assemble(layout, cleared ?? fitResults(old, forOld)) };
  if (cleared && gains(clearing)) return clearing;

  for (const end of chunkEnds(old, forOld / 3, Math.max(chunk, size * LEAST_CHUNK))) {
    const plan = planSummary(layout, end, forOld);
    if (gains(plan)) return plan;
  }
  // As a last resort, the results that the model has yet to read make the room.
  const room = Math.max(size * AIM_LEFT - whole.fixed - tokensOf(old), 0);
  const cutting: Plan = { finish: () => assemble({ ...layout, newest: fitResults(newest, room) }, old) };
  return [clearing, cutting].find(gains);
}

/**
 * For a refused request that no other plan shrinks, since a document may take far more than its estimate.
 * Gives nothing if earlier runs have no files, so it happens at most once in a run.
 */
export function planDroppingFiles(context: Context): Plan | undefined {
  const earlier = context.request.messages.slice(0, context.promptIndex);
  const hasFiles = earlier.some((message) => filesIn(message).length > 0);
  const layout = hasFiles ? layOut(context) : undefined;
  return layout && { finish: () => assemble(layout, layout.old) };
}

function layOut({ request, promptIndex, mayRecall }: Context): Layout | undefined {
  const messages = numberMessages(request.messages).map((message, index) =>
    detach(index < promptIndex ? dropFiles(message) : message),
  );
  const [prompt, ...own] = messages.slice(promptIndex);
  if (!prompt) return undefined;
  const lastTurn = own.findLastIndex(({ role }, index) => role === 'assistant' && beginsGroup(own, index));
  const split = Math.max(lastTurn, 0);
  const tools = mayRecall ? [...request.tools, RECALL_OFFER] : request.tools;
  return {
    prompt,
    old: [...messages.slice(0, promptIndex), ...own.slice(0, split)],
    newest: own
      .slice(split)
      .map((message) => withRefusedFiles(message, request.messages.slice(promptIndex), request.target.model)),
    fixed: requestTokens({ ...request, tools, messages: [prompt] }),
  };
}

/** Results belong with their calls, and a paused turn with the rest of it. */
function beginsGroup(messages: readonly NumberedMessage[], index: number): boolean {
  const [previous, message] = [messages[index - 1], messages[index]];
  const resumes = previous?.role === 'assistant' && previous.response.paused && message?.role === 'assistant';
  return message?.role !== 'tool' && !resumes;
}

/**
 * Where the summarised messages may end, best first: after a chunk, or before the latest ones that are kept.
 * An earlier digest is always among them, so that there is never more than one.
 */
function chunkEnds(old: readonly NumberedMessage[], kept: number, chunk: number): number[] {
  const digest = old.findIndex((message) => message.role === 'user' && message.digest);
  const total = tokensOf(old);
  let read = 0;
  let chunkEnd: number | undefined;
  for (const [index, message] of old.entries()) {
    read += tokensOf([message]);
    if (index < digest || !beginsGroup(old, index + 1)) continue;
    if (total - read <= kept) return chunkEnd === undefined ? [index + 1] : [chunkEnd, index + 1];
    if (read >= chunk) chunkEnd ??= index + 1;
  }
  return [];
}

function planSummary(layout: Layout, end: number, budget: number): Plan {
  const [messages, kept] = [layout.old.slice(0, end), layout.old.slice(end)];
  const summaryTokens = Math.floor(Math.min(Math.max(budget / 4, SUMMARY_TOKENS.least), SUMMARY_TOKENS.most));
  const forActions = budget - Math.min(tokensOf(kept), budget / 3) - summaryTokens;
  const actions = fitActions(actionsIn(messages), forActions, forActions + budget / 2);
  // The model must not take what this run has done for something that came before its prompt.
  const followsPrompt = messages.some(({ number }) => number > layout.prompt.number);
  const number = followsPrompt ? layout.prompt.number + 1 : 0;
  return {
    summarize: { messages, bytes: summaryTokens * BYTES_PER_TOKEN },
    finish: (summary) => assemble(layout, [{ ...digestMessage({ summary, actions }), number }, ...kept]),
  };
}

function assemble(
  { prompt, newest, fixed }: Layout,
  old: readonly NumberedMessage[],
): ReturnType<Plan['finish']> {
  const before = old.filter(({ number }) => number < prompt.number);
  const after = [...old.filter(({ number }) => number > prompt.number), ...newest];
  return {
    transcript: { before, promptNumber: prompt.number, after },
    tokens: fixed + tokensOf(before) + tokensOf(after),
  };
}
