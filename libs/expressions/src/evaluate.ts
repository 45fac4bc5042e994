import { EvaluationError, ParseError, TypeError as CelTypeError } from '@marcbachmann/cel-js';
import { messageOf, type Json, type JsonObject } from '@pawl/kernel';
import { compile, INPUT_PREFIX, TYPE_NAMES } from './compile.ts';
import { interpret } from './interpreter.ts';
import { Meter } from './meter.ts';
import { toCelMap, toJson } from './values.ts';

const MAX_REASON_CHARS = 200;

export interface Scope {
  readonly inputs: JsonObject;
  readonly context: JsonObject;
}

/** Evaluates expressions against one scope. They share one budget. */
export function evaluatorFor(scope: Scope, meter?: Meter): (source: string) => Json {
  const inputs = toCelMap(scope.inputs);
  return evaluatorOver(new Map(inputs).set('inputs', inputs).set('context', toCelMap(scope.context)), meter);
}

export function evaluatorOver(
  variables: Map<string, unknown>,
  meter = new Meter(),
): (source: string) => Json {
  for (const name of TYPE_NAMES) variables.set(INPUT_PREFIX + name, variables.get(name));
  return (source) => {
    const value = interpret(compile(source), variables, meter);
    meter.charge(meter.sizeOf(value));
    return toJson(value);
  };
}

/** Why an expression failed to compile or to evaluate, without the library's excerpt of the source. */
export function reasonOf(error: unknown, unknown = missingInput): string {
  if (!(error instanceof ParseError || error instanceof CelTypeError || error instanceof EvaluationError)) {
    return excerpt(messageOf(error), MAX_REASON_CHARS);
  }
  const name = excerpt(error.summary.split(': ').at(-1)?.replace(INPUT_PREFIX, '') ?? '', 80);
  switch (error.code) {
    case 'unknown_variable':
      return unknown(name);
    case 'reserved_identifier':
      return `"${name}" is a reserved word; write inputs["${name}"]`;
    case 'index_out_of_bounds':
      return error.summary.replace('size undefined', 'size 0');
    default:
      return excerpt(error.summary, MAX_REASON_CHARS);
  }
}

function missingInput(name: string): string {
  return `the input "${name}" is missing; pass it when you start the run`;
}

export function excerpt(text: string, limit: number): string {
  const line = text
    .slice(0, limit)
    .toWellFormed()
    .replace(/\p{Cc}+/gu, ' ');
  return text.length > limit ? `${line}…` : line;
}
