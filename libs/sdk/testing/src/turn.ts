import {
  isJsonObject,
  wellFormed,
  type Fault,
  type ModelResponse,
  type Outcome,
  type Usage,
} from '@pawl/kernel';
import { z } from 'zod';
import { check } from './check.ts';
import { millisecondsIn, type Duration } from './duration.ts';
import type { ModelErrorReason, ScriptedTurn } from './script.ts';

/** As docs/providers.md lists them. */
const RETRIES: Record<ModelErrorReason, Fault['retry']> = {
  rate_limited: 'transient',
  unavailable: 'transient',
  empty: 'bounded',
  malformed: 'bounded',
  truncated: undefined,
  refused: undefined,
  unknown_stop: undefined,
  quota: undefined,
  credentials: undefined,
  context_too_long: undefined,
  bad_request: undefined,
};

const tokens = z.int().min(0).default(0);
const usage = z.strictObject({ inputTokens: tokens, outputTokens: tokens }).prefault({});
const call = z.strictObject({
  tool: z.string().min(1),
  args: z.record(z.string(), z.json().optional()).default({}),
});

const answerSchema = z.strictObject({
  text: z.string().default(''),
  calls: z.array(call).default([]),
  usage,
});
const hangSchema = z.strictObject({ hang: z.literal(true) });
const errorSchema = z.strictObject({
  error: z.enum(Object.keys(RETRIES) as ModelErrorReason[]),
  retryAfter: z.custom<Duration>().optional(),
  usage,
});

/** What a provider would make of the turn; nothing, if it hangs. Calls keep the names that the script gave. */
export function outcomeOf(turn: ScriptedTurn, what: string): Outcome<ModelResponse> | undefined {
  const has = (key: string): boolean => isJsonObject(turn) && key in turn;
  if (has('hang')) return void check(what, hangSchema, turn);
  if (has('error')) {
    const { error, retryAfter = {}, usage } = check(what, errorSchema, turn);
    return { ...fault(error, usage), retryAfterMs: millisecondsIn(retryAfter) };
  }

  const { text, calls, usage } = wellFormed(check(what, answerSchema, turn));
  if (calls.length === 0 && text.trim() === '') return fault('empty', usage);
  const value = {
    text,
    calls: calls.map(({ tool, args }) => ({ name: tool, args })),
    raw: null,
    finishReason: calls.length > 0 ? 'tool_calls' : 'stop',
    usage,
  };
  return { ok: true, value, usage };
}

function fault(reason: ModelErrorReason, usage: Usage): Fault {
  const error = { code: 'LLM_ERROR', reason, message: `The scripted model failed with ${reason}.` };
  return { ok: false, error, retry: RETRIES[reason], usage };
}
