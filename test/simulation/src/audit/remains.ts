import { childId, replay, summarize, type Run } from '@pawl/kernel';
import { MACHINES } from '@pawl/runtime';
import { same, withTenant } from './answers.ts';
import { attemptIn, type Evidence } from './evidence.ts';

export function* childrenEndWithParents({ chronicle }: Evidence): Iterable<string> {
  for (const { id, run } of chronicle.all) {
    const { parent } = run.start;
    if (!parent) continue;
    const above = chronicle.histories.get(parent.runId);
    if (!above?.opening(parent.effectId) || id !== childId(parent.runId, parent.effectId))
      yield `No run asked for ${id}.`;
    else if (above.ending && !run.end) yield `${id} outlived its parent.`;
  }
}

/** Relays reorder and repeat, so a timer may be armed after its withdrawal. It then stays until it fires, to no effect. */
export function* nothingIsLeft({ store, witness, chronicle, trace }: Evidence): Iterable<string> {
  for (const job of store.jobs()) yield `The job ${job} is left.`;
  for (const { reason } of store.deadLetters.values()) yield `A message became a dead letter: ${reason}`;
  for (const { id, run } of chronicle.all) {
    if (run.end && run.pending.length > 0) yield `${id} has ended, and still waits for something.`;
  }
  for (const key of store.timers.armed.keys()) {
    if (!chronicle.histories.get(attemptIn(key).runId)?.ending) continue;
    const wasWithdrawn = witness.dispatches.some(
      ({ dispatch }) => dispatch.kind === 'timer' && dispatch.key === key && dispatch.dueAt === undefined,
    );
    if (wasWithdrawn) trace.count('timer that was armed after its withdrawal');
    else yield `The timer ${key} is left.`;
  }
}

/** Lists leave out a start that was joined or skipped. */
export function isUnlisted({ answeredBy, start: { whenBusy } }: Run): boolean {
  return answeredBy !== undefined && (whenBusy === 'join' || whenBusy === 'skip');
}

export function* indexMatchesJournals({ index, chronicle, witness }: Evidence): Iterable<string> {
  for (const { id, run } of chronicle.all) {
    const listing = index.listings.get(id);
    if (isUnlisted(run)) {
      if (listing) yield `${id} was merged, and is listed.`;
    } else if (
      run.end &&
      !witness.hasExpired(id) &&
      !same(
        [listing?.run, listing?.tasks, listing?.watches],
        [withTenant(summarize(run), run), [], undefined],
      )
    )
      yield `${id} is listed as ${JSON.stringify(listing)}.`;
  }
  for (const id of index.listings.keys())
    if (!chronicle.histories.has(id)) yield `${id} is listed, and has no journal.`;
}

export function* journalsReplay({ chronicle }: Evidence): Iterable<string> {
  for (const { id, entries } of chronicle.all) {
    const divergence = replay(MACHINES, entries);
    if (divergence)
      yield `${id} diverges at event ${divergence.seq}, which was ${divergence.recorded?.type ?? 'absent'}.`;
  }
}
