import {
  isJsonObject,
  LIMITS,
  messageOf,
  nestsDeeperThan,
  type Json,
  type JsonObject,
  type ToolCall,
  type ToolResult,
} from '@pawl/kernel';
import { z } from 'zod';
import { inexactnessOf, parseArguments } from './exact-arguments.ts';

/** What Google documents as the thought signature of a step's first call, when Gemini did not write it. */
export const NO_SIGNATURE = 'skip_thought_signature_validator';

/** A call, and its arguments as the transcript repeats them. Providers take only an object there. */
interface ReadCall<Replay> {
  readonly call: ToolCall;
  readonly replay: Replay;
}

/** The name of a call. A call that has none is answered as one to an unknown tool. */
export const callName = z.string().catch('');

/** A name without the markup that gpt-oss and Kimi write around it, and that some servers leave in. */
export function bareName(name: string): string {
  const [beforeMarkup = ''] = name.split('<|', 1);
  return beforeMarkup
    .trim()
    .replace(/^functions[./]/, '')
    .replace(/:\d{1,9}$/, '');
}

/** A call's name as the transcript repeats it. Providers refuse some names that their own models make up. */
export function replayName(name: string): string {
  return (
    bareName(name)
      .slice(0, 64)
      .replace(/[^\w-]/g, '_') || '_'
  );
}

/** Reads arguments that came as a value. Some servers send `null` for none, or encode the object once too often. */
export function readCall(name: string, given: Json | undefined): ReadCall<JsonObject> {
  const args = (typeof given === 'string' ? decoded(given) : given) ?? {};
  if (!isJsonObject(args)) return malformed(name, 'The arguments must be a JSON object.', {});
  if (nestsDeeperThan(args, LIMITS.nesting)) {
    return malformed(name, `The arguments nest deeper than ${LIMITS.nesting} levels.`, {});
  }
  const inexact = inexactnessOf(args);
  if (inexact !== undefined)
    return malformed(name, `The arguments cannot be passed on unchanged: ${inexact}`, {});
  return { call: { name, args }, replay: args };
}

/** Reads arguments that came as JSON text. Some compatible servers send a value or nothing instead. */
export function readTextCall(name: string, text: Json | undefined): ReadCall<string> {
  if (typeof text !== 'string') {
    const { call, replay } = readCall(name, text);
    return { call, replay: JSON.stringify(replay) };
  }
  if (text.trim() === '') return { call: { name, args: {} }, replay: '{}' };
  try {
    const value = parseArguments(text);
    const { call, replay } = readCall(name, value);
    return { call, replay: replay === value ? text : JSON.stringify(replay) };
  } catch (error) {
    return malformed(name, `The arguments are not valid JSON: ${messageOf(error)}`, '{}');
  }
}

function decoded(text: string): Json {
  try {
    return parseArguments(text);
  } catch {
    return text;
  }
}

function malformed<Replay>(name: string, why: string, replay: Replay): ReadCall<Replay> {
  return { call: { name, malformed: why }, replay };
}

/**
 * Gives the calls of one transcript distinct ids, as it is rendered from its start. An id depends only on
 * the calls before it, so every later request renders it alike.
 */
export class CallIds {
  readonly #used = new Set<string>();
  readonly #unanswered: string[] = [];

  /** The provider's own id, unless that is absent or taken. */
  assign(given: Json | undefined): string {
    let id = typeof given === 'string' ? given : '';
    // Nine letters and digits is the only form that Mistral's servers take.
    for (let n = this.#used.size; id === '' || this.#used.has(id); n += 1) {
      id = `call${n.toString(36).padStart(5, '0')}`;
    }
    this.#used.add(id);
    this.#unanswered.push(id);
    return id;
  }

  /** Each result of a turn, with the id of the call at its position. */
  answer(results: readonly ToolResult[]): (ToolResult & { id: string })[] {
    return pair(this.#unanswered.splice(0), results).map(([id, result]) => ({ ...result, id }));
  }
}

export function pair<Call>(calls: readonly Call[], results: readonly ToolResult[]): [Call, ToolResult][] {
  if (calls.length !== results.length) {
    throw new Error(`The transcript answers ${calls.length} calls with ${results.length} results.`);
  }
  return results.map((result, position) => [calls[position] as Call, result]);
}
