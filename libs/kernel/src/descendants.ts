import type { DescendantInput } from './input.ts';
import type { Reaction } from './reaction.ts';
import type { Run } from './run.ts';

/**
 * Counts a run that is about to start below one of this run's children. Past the limit this run fails, which cancels
 * its whole tree. If only the new run were refused, every agent in the tree would go on asking for more.
 */
export function countDescendant(run: Run, { runId, limit }: DescendantInput): Reaction {
  if (run.children.length + (run.deeperDescendants ?? 0) < limit)
    return { events: [{ type: 'descendant.started', data: { runId } }] };
  const message = `The run and its children have started ${limit} runs, which is the limit (maxDescendants).`;
  return { events: [{ type: 'run.failed', data: { error: { code: 'TOO_MANY_DESCENDANTS', message } } }] };
}
