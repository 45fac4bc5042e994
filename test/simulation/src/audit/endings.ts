import type { Run } from '@pawl/kernel';
import type { Chronicle } from './chronicle.ts';
import type { Evidence } from './evidence.ts';
import type { Fact, History } from './history.ts';

export function* runsEnd(evidence: Evidence): Iterable<string> {
  for (const history of evidence.chronicle.all) {
    const { id, run } = history;
    if (!run.end) yield `${id} never ended.`;
    else if (run.end.type === 'run.cancelled' && !wasCancelled(history, evidence))
      yield `${id} was cancelled, and nobody asked for that.`;
  }
}

function wasCancelled({ id, run, ending }: History, { witness, chronicle }: Evidence): boolean {
  // The audit of erasures judges whether this one was rightly taken.
  if (witness.hasExpired(id) && witness.erasures.some(({ tick }) => tick < (ending?.tick ?? 0))) return true;
  // The audit of chats judges these.
  if (run.interruption ?? run.answeredBy) return true;
  const causes = [...witness.cancels.filter(({ runId }) => runId === id), ...withdrawals(run, chronicle)];
  return causes.some(({ tick }) => tick < (ending?.tick ?? 0));
}

/** Each ancestor's withdrawal of the branch that a run is on. A child that starts under one ends at once. */
function withdrawals({ start: { parent } }: Run, chronicle: Chronicle): Fact[] {
  const above = parent && chronicle.histories.get(parent.runId);
  if (!above) return [];
  const closing = above.closing(parent.effectId);
  return [...(closing?.type === 'effect.cancelled' ? [closing] : []), ...withdrawals(above.run, chronicle)];
}
