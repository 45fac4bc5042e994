import type { ErasureSubject } from '@pawl/runtime';
import type { Evidence } from '../audit/evidence.ts';
import type { History } from '../audit/history.ts';
import type { ErasureSeen } from '../audit/witness.ts';

export function rootIdOf(runId: string): string {
  return runId.replace(/~.*/, '');
}

/** The roots that an erasure must take: those that were recorded when it was asked for, and all that hold a copy. */
export function mustErase({ subject, tick }: ErasureSeen, evidence: Evidence): Set<string> {
  const hasRead = (reader: History, { label, run }: History): boolean =>
    run.start.conversationId !== undefined &&
    evidence.witness.modelCalls.some(({ runId, earlier }) => runId === reader.id && earlier.includes(label));
  const isCovered = (root: History): boolean => isNamed(root, subject) && (root.facts[0]?.tick ?? 0) < tick;
  return spread(evidence, isCovered, hasRead);
}

/** The roots that some erasure may have taken, whether or not its request was answered. */
export function mayErase(evidence: Evidence): Set<string> {
  const turnOf = (history: History): number => history.all('resource.updated')[0]?.tick ?? Infinity;
  const comesAfter = (later: History, earlier: History): boolean =>
    later.run.start.conversationId !== undefined &&
    later.run.start.conversationId === earlier.run.start.conversationId &&
    turnOf(earlier) < turnOf(later);
  const isCovered = (root: History): boolean =>
    evidence.witness.erasures.some(({ subject }) => isNamed(root, subject));
  return spread(evidence, isCovered, comesAfter);
}

function isNamed({ id, run }: History, subject: ErasureSubject): boolean {
  if ('runId' in subject) return id === subject.runId;
  if ('context' in subject) return run.context.tenant === subject.context.tenant;
  return run.start.conversationId === subject.conversationId;
}

function spread(
  { chronicle }: Evidence,
  isCovered: (root: History) => boolean,
  continues: (later: History, earlier: History) => boolean,
): Set<string> {
  const roots = chronicle.all.filter(({ run }) => !run.start.parent);
  const reached = new Set(roots.filter(isCovered));
  for (const source of reached) {
    for (const root of roots)
      if (root.run.start.fork?.runId === source.id || continues(root, source)) reached.add(root);
  }
  return new Set([...reached].map(({ id }) => id));
}
