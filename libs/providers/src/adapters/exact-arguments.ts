/**
 * Some wire formats carry a call's arguments as a value inside the body, where `JSON.parse` would round a long id.
 * Such arguments are replaced by a note of what was wrong. The note is plain JSON, so that it survives the SDKs.
 */
import { isJsonObject, type Json, type JsonObject } from '@pawl/kernel';
import { describeFlaw, holdsTooManyValues, inspectJson, TOO_MANY_VALUES, type JsonFlaw } from '@pawl/schema';
import { BOUNDED, CallFailure } from '../failure.ts';
import { parseJson } from './body.ts';

const NOTE = 'pawl:inexact';
const ARGUMENT_KEYS: unknown[] = ['input', 'args', 'arguments'];
const HOLDS_ARGUMENTS = /"(input|args|arguments)"\s*:\s*\{/;

/** Reads a response's body, or one event of a stream. Gives nothing for text that is not JSON, and throws `CallFailure` for too much of it. */
export function parseResponseJson(text: string): unknown {
  if (holdsTooManyValues(text)) throw new CallFailure('malformed', `It ${TOO_MANY_VALUES}.`, BOUNDED);
  const body = parseJson(text);
  if (body === undefined || !HOLDS_ARGUMENTS.test(text)) return body;
  for (const flaw of inspectJson(text).flaws.reverse()) {
    const depth = flaw.path.findIndex((step) => ARGUMENT_KEYS.includes(step));
    if (depth === -1 || depth === flaw.path.length - 1) continue;
    const call = flaw.path.slice(0, depth).reduce(ownMember, body);
    if (isJsonObject(call))
      call[String(flaw.path[depth])] = noteOf({ ...flaw, path: flaw.path.slice(depth + 1) });
  }
  return body;
}

/** Reads arguments that came as text of their own. Throws a `SyntaxError` for text that is not JSON. */
export function parseArguments(text: string): Json {
  if (holdsTooManyValues(text)) return { [NOTE]: `The JSON ${TOO_MANY_VALUES}.` };
  const { value, flaws } = inspectJson(text);
  return flaws[0] ? noteOf(flaws[0]) : value;
}

/** Why these arguments could not be read as the model wrote them, if they could not. */
export function inexactnessOf(args: JsonObject): string | undefined {
  const note = args[NOTE];
  return typeof note === 'string' ? note : undefined;
}

function noteOf(flaw: JsonFlaw): JsonObject {
  return { [NOTE]: describeFlaw(flaw) };
}

function ownMember(parent: unknown, step: string | number): unknown {
  return Object.getOwnPropertyDescriptor(Object(parent), step)?.value;
}
