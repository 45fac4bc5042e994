import type { Outcome, Run } from '@pawl/kernel';
import { ancestorsOf, type BaseCore } from '@pawl/runtime';

/** Spent credit fails a run that has done nothing yet. Work that is half done waits in an incident instead. */
export async function waitForCredit<T>(
  runs: BaseCore['runs'],
  run: Run,
  outcome: Outcome<T>,
): Promise<Outcome<T>> {
  if (outcome.ok || outcome.retry || outcome.error.reason !== 'quota') return outcome;
  return (await mayHaveActed(runs, run)) ? { ...outcome, retry: 'slow' } : outcome;
}

/** A child may have called a tool, and a run that fails may take its ancestors with it. */
async function mayHaveActed(runs: BaseCore['runs'], run: Run): Promise<boolean> {
  if (run.hasCalledTool || run.children.length > 0) return true;
  const ancestors = await ancestorsOf(runs, run.start);
  return ancestors.some(({ hasCalledTool, children }) => hasCalledTool ?? children.length > 1);
}
