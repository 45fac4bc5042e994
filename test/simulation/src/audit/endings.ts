import type { Evidence } from './evidence.ts';
import type { History } from './history.ts';

export function* runsEnd(evidence: Evidence): Iterable<string> {
  for (const history of evidence.chronicle.all) {
    const { id, run } = history;
    if (!run.end) yield `${id} never ended.`;
    else if (run.end.type === 'run.cancelled' && !wasCancelled(history, evidence))
      yield `${id} was cancelled, and nobody asked for that.`;
  }
}

function wasCancelled({ id, run, ending }: History, { witness, chronicle }: Evidence): boolean {
  const { parent } = run.start;
  const withdrawal = parent && chronicle.histories.get(parent.runId)?.closing(parent.effectId);
  const cause =
    withdrawal?.type === 'effect.cancelled' ? withdrawal : witness.cancels.find(({ runId }) => runId === id);
  return cause !== undefined && cause.tick < (ending?.tick ?? 0);
}
