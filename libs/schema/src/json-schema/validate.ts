import { LIMITS, messageOf, nestsDeeperThan, type Json, type JsonObject } from '@pawl/kernel';
import { excerpt } from '../problem.ts';
import { Validator } from './validator.ts';

const MAX_CACHED = 256;
const TOO_DEEP = `it nests deeper than ${LIMITS.nesting} levels`;

/** By the schema's JSON, least recently used first. A string says why the schema is not usable. */
const cache = new Map<string, Validator | string>();

/** Why `schema` is not a usable JSON Schema, if it is not. */
export function checkSchema(schema: JsonObject): string | undefined {
  const validator = validatorFor(schema);
  return typeof validator === 'string' ? validator : undefined;
}

/** The schema's keywords and formats that no draft defines. By the standard they are notes, and check nothing. */
export function unknownKeywords(schema: JsonObject): string[] {
  const validator = validatorFor(schema);
  return typeof validator === 'string' ? [] : validator.unknownKeywords();
}

/**
 * What is wrong with a tool's arguments, with or without a gate. Pawl refuses its own users' unusable schemas
 * when it loads them, so one that is met here is another server's, and that server checks the call itself.
 */
export function validateArguments(schema: JsonObject, args: Json): string[] {
  return checkSchema(schema) === undefined ? validate(schema, args) : [];
}

/** What is wrong with `value`, in a few short lines; none if it is valid. Never throws. */
export function validate(schema: JsonObject, value: Json): string[] {
  const validator = validatorFor(schema);
  if (typeof validator === 'string') return [`the schema is not usable: ${validator}`];
  if (nestsDeeperThan(value, LIMITS.nesting)) return [`the value cannot be checked: ${TOO_DEEP}`];
  try {
    return validator.problemsOf(value);
  } catch (error) {
    return [`the value cannot be checked: ${reasonOf(error)}`];
  }
}

function validatorFor(schema: JsonObject): Validator | string {
  if (nestsDeeperThan(schema, LIMITS.nesting)) return TOO_DEEP;
  const json = JSON.stringify(schema);
  if (json.length > LIMITS.fileBytes) return `it is longer than ${LIMITS.fileBytes} characters`;
  const validator = cache.get(json) ?? compile(json);
  cache.delete(json);
  cache.set(json, validator);
  const [oldest] = cache.keys();
  if (cache.size > MAX_CACHED && oldest !== undefined) cache.delete(oldest);
  return validator;
}

function compile(json: string): Validator | string {
  try {
    return new Validator(JSON.parse(json) as JsonObject);
  } catch (error) {
    return reasonOf(error);
  }
}

function reasonOf(error: unknown): string {
  if (error instanceof RangeError) return 'the schema is too large, or a $ref leads back to itself';
  return excerpt(messageOf(error), 300);
}
