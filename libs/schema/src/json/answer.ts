import { LIMITS, messageOf, nestsDeeperThan, type Json, type JsonObject } from '@pawl/kernel';
import { validate } from '../json-schema/validate.ts';
import { InexactJsonError, parseExactJson } from './exact.ts';

/** Reads what a model wrote as JSON that fits the schema. */
export function parseAnswer(text: string, schema: JsonObject): { data: Json } | { problems: string[] } {
  let data: Json;
  try {
    data = parseExactJson(unfenced(text.trim()));
  } catch (error) {
    if (error instanceof InexactJsonError) return { problems: [error.message] };
    return { problems: [`it is not JSON (${messageOf(error)})`] };
  }
  if (nestsDeeperThan(data, LIMITS.nesting))
    return { problems: [`it nests deeper than ${LIMITS.nesting} levels`] };
  const problems = validate(schema, data);
  return problems.length > 0 ? { problems } : { data };
}

/** Models that lack native structured output tend to wrap their JSON in a Markdown code block. */
function unfenced(text: string): string {
  return /^```(?:json)?(.*)```$/is.exec(text)?.[1] ?? text;
}
