import { MAX_EXPRESSION_CHARS } from '../spans.ts';
import { shapeOf } from './shape.ts';

export function checkFeel(source: string): string | undefined {
  const problem =
    source.length > MAX_EXPRESSION_CHARS
      ? `it is longer than ${MAX_EXPRESSION_CHARS} characters`
      : shapeOf(source).problem;
  return problem && `It is not usable FEEL: ${problem}.`;
}
