import { PawlError, type Json, type JsonObject } from '@pawl/kernel';
import { compile } from './compile.ts';
import { evaluatorOver, reasonOf } from './evaluate.ts';
import type { Meter } from './meter.ts';
import { MAX_EXPRESSION_CHARS } from './spans.ts';
import { toCelMap } from './values.ts';

/** Why no values could make this CEL expression work. Given `names`, it may use no other variable. */
export function checkExpression(source: string, names?: readonly string[]): string | undefined {
  if (source.length > MAX_EXPRESSION_CHARS) return `it is longer than ${MAX_EXPRESSION_CHARS} characters`;
  try {
    compile(source, names);
    return undefined;
  } catch (error) {
    return reasonOf(error, (name) => `"${name}" is not one of ${names?.join(', ') ?? 'its variables'}`);
  }
}

/** Throws a `PawlError` with the code `EXPRESSION_ERROR`. Expressions that are given one meter share its budget. */
export function evaluate(source: string, variables: JsonObject, meter?: Meter): Json {
  try {
    return evaluatorOver(toCelMap(variables), meter)(source);
  } catch (error) {
    const reason = reasonOf(error, (name) => `"${name}" is not set`);
    throw new PawlError('EXPRESSION_ERROR', `The expression failed: ${reason}.`, { cause: error });
  }
}

/** Nothing, if the expression fails or gives anything but a boolean. */
export function truthOf(source: string, variables: JsonObject, meter?: Meter): boolean | undefined {
  try {
    const value = evaluate(source, variables, meter);
    return typeof value === 'boolean' ? value : undefined;
  } catch {
    return undefined;
  }
}
