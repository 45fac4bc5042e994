import { cut, type ToolResult } from '@pawl/kernel';
import type { Call } from './state.ts';

/** What the model is shown of a finished call. Its own turn stays as it wrote it, so an edit is told here. */
export function toolResult({ outcome = { result: null }, args, edit }: Call, limit: number): ToolResult {
  const value =
    'error' in outcome ? { error: outcome.error, calls: outcome.calls, ...outcome.output } : outcome.result;
  const content = cut(typeof value === 'string' ? value : JSON.stringify(value), limit);
  const isError = 'error' in outcome;
  if (!edit) return { content, isError };

  const comment = edit.comment ? `\nTheir comment: ${edit.comment}` : '';
  const told = `An approver edited this call. Its arguments became ${cut(JSON.stringify(args), limit)}`;
  return { content: `${told}${comment}\n\n${content}`, isError };
}
