import { childrenBefore } from '@pawl/kernel';
import type { Evidence } from './evidence.ts';
import type { History } from './history.ts';

export const RETENTION_MS = 20_000;

/** A run is kept for a whole retention after the last end in its tree, or in its conversation. */
export function* nothingExpiresEarly({ witness, chronicle }: Evidence): Iterable<string> {
  const rootOf = (history: History): History => {
    const parent = chronicle.histories.get(history.run.start.parent?.runId ?? '');
    return parent ? rootOf(parent) : history;
  };
  /** A child that ended before a snapshot of its parent goes with the entries before that. */
  const lastSpokenOf = ({ run: { start } }: History): number => {
    const parent = chronicle.histories.get(start.parent?.runId ?? '');
    if (!parent) return Infinity;
    const after = parent.entries.find(
      ({ snapshot }) => snapshot && childrenBefore(snapshot).includes(start.parent?.effectId ?? ''),
    );
    return Math.min(after?.at ?? Infinity, lastSpokenOf(parent));
  };
  for (const { log, at } of witness.retirements) {
    const expired = chronicle.all.find(({ id }) => log === `run.${id}`);
    if (!expired || lastSpokenOf(expired) + RETENTION_MS <= at) continue;
    const root = rootOf(expired);
    const { conversationId } = root.run.start;
    const keepers = chronicle.all.filter(
      (other) =>
        rootOf(other) === root || (conversationId && other.run.start.conversationId === conversationId),
    );
    for (const { id, ending } of keepers)
      if (!ending || at < ending.at + RETENTION_MS) yield `${expired.id} expired while ${id} kept it.`;
  }
}

export function* nothingOutlastsRetention(evidence: Evidence): Iterable<string> {
  for (const remnant of remnants(evidence)) yield `${remnant} is still there.`;
}

/**
 * All that is stored of runs and conversations. A result that a late input published again after it was deleted
 * is left to its stream's age limit, which this store does not have.
 */
export function remnants({ store, index, witness }: Evidence): string[] {
  const logs = [...store.journal.stream.values()].map(({ log }) => log);
  return [
    ...logs.filter((log) => /^(run|conversation)\./.test(log)).map((log) => `An entry of ${log}`),
    ...[...store.journal.blobs.keys()].map((key) => `The blob ${key}`),
    ...[...store.answered]
      .filter((subject) => !witness.forgotten.has(subject))
      .map((subject) => `The result on ${subject}`),
    ...[...index.listings.keys()].map((id) => `The listing of ${id}`),
  ];
}
