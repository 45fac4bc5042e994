import { ASK } from '@pawl/calls';
import { isOwnTool } from '@pawl/kernel';
import type { Call, CallOutcome, Loop } from '../state.ts';
import { toolResult } from '../tool-result.ts';
import type { Action, CallResult } from './transcript.ts';

/** Adds the results of the turn's calls to the transcript. The whole text of one that is cut is kept beside it. */
export function appendResults(loop: Loop): Loop {
  const limit = loop.setup.toolResultChars;
  const readOnly = new Set(loop.setup.tools.filter((tool) => tool.readOnly).map(({ name }) => name));
  const uncut: Record<string, string> = {};
  const results = loop.calls.map((call, position): CallResult => {
    const shown = toolResult(call, limit);
    const result = { ...shown, ...effectOf(call, readOnly) };
    const whole = shown.content.length > limit ? toolResult(call, Infinity).content : shown.content;
    if (whole === shown.content) return result;
    uncut[uncutKey(loop.messages.length, position)] = whole;
    return { ...result, shortened: true };
  });
  return {
    ...loop,
    messages: [...loop.messages, { role: 'tool', results }],
    uncut: Object.keys(uncut).length > 0 ? { ...loop.uncut, ...uncut } : loop.uncut,
  };
}

export const uncutKey = (message: number, position: number): string => `${message}.${position}`;

export function outcomeOf(outcome: CallOutcome): Action['outcome'] {
  if ('result' in outcome) return 'completed';
  return outcome.error.code === 'TOOL_OUTCOME_UNKNOWN' ? 'unknown' : 'failed';
}

function effectOf(call: Call, readOnly: ReadonlySet<string>): Partial<CallResult> {
  const { tool, args, edit, item, dispatched, outcome = { result: null } } = call;
  if (tool === ASK.name) return { effectless: true, isAnswer: true };
  if (!dispatched || isOwnTool(tool) || readOnly.has(tool)) return { effectless: true };
  return {
    ...((edit ?? item) && { ranWith: args }),
    ...(outcomeOf(outcome) === 'unknown' && { outcomeUnknown: true }),
    ...('error' in outcome && outcome.calls && { childCalls: outcome.calls }),
  };
}
