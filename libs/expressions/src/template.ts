import { LIMITS, PawlError, type Json } from '@pawl/kernel';
import { compile } from './compile.ts';
import { evaluatorFor, excerpt, reasonOf, type Scope } from './evaluate.ts';
import type { Meter } from './meter.ts';
import { MAX_EXPRESSION_CHARS, spansOf } from './spans.ts';

export interface TemplateProblem {
  /** Of the expression's `${` in the template. */
  readonly offset: number;
  readonly message: string;
}

const MAX_PROBLEMS = 20;
const ESCAPE_HINT = 'If it is meant as plain text, write \\${ in place of ${.';
const UNCLOSED = `This \${ has no closing } within ${MAX_EXPRESSION_CHARS} characters. ${ESCAPE_HINT}`;

/** The first expressions that no inputs could make work. Given `names`, they may use no other variable. */
export function checkTemplate(template: string, names?: readonly string[]): TemplateProblem[] {
  const problems: TemplateProblem[] = [];
  for (const span of spansOf(template)) {
    if (problems.length === MAX_PROBLEMS) break;
    if (span.kind === 'unclosed') problems.push({ offset: span.offset, message: UNCLOSED });
    if (span.kind !== 'expression') continue;
    try {
      compile(span.source, names);
    } catch (error) {
      problems.push({ offset: span.offset, message: explain(span.source, 'is not valid CEL', error) });
    }
  }
  return problems;
}

/**
 * Replaces each `${…}` with its value: a string as it is, anything else as JSON.
 * Throws a `PawlError` with the code `EXPRESSION_ERROR`.
 */
export function renderTemplate(template: string, scope: Scope, meter?: Meter): string {
  let evaluate: ReturnType<typeof evaluatorFor> | undefined;
  let rendered = '';
  for (const span of spansOf(template)) {
    if (span.kind === 'unclosed') throw new PawlError('EXPRESSION_ERROR', UNCLOSED);
    if (span.kind === 'text') {
      rendered += span.text;
      continue;
    }
    try {
      const value = (evaluate ??= evaluatorFor(scope, meter))(span.source);
      rendered += typeof value === 'string' ? value : JSON.stringify(value);
      if (rendered.length > LIMITS.valueBytes) {
        throw new Error(`it makes the text longer than ${LIMITS.valueBytes} characters`);
      }
    } catch (error) {
      throw new PawlError('EXPRESSION_ERROR', explain(span.source, 'failed', error), { cause: error });
    }
  }
  return rendered;
}

/** A template that is one expression, with only space around it, has that expression's value. Any other is text. */
export function valueOfTemplate(template: string, scope: Scope, meter?: Meter): Json {
  const [only, another] = [...spansOf(template.trim())].filter(
    (span) => span.kind !== 'text' || span.text !== '',
  );
  if (only?.kind !== 'expression' || another) return renderTemplate(template, scope, meter);
  try {
    return evaluatorFor(scope, meter)(only.source);
  } catch (error) {
    throw new PawlError('EXPRESSION_ERROR', explain(only.source, 'failed', error), { cause: error });
  }
}

function explain(source: string, verdict: string, error: unknown): string {
  return `\${${excerpt(source, 80)}} ${verdict}: ${reasonOf(error)}. ${ESCAPE_HINT}`;
}
