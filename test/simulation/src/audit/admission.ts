import { tickOf } from '../schedules/audit.ts';
import type { Evidence } from './evidence.ts';
import type { History } from './history.ts';
import type { Witness } from './witness.ts';

/** How long docs/full-stores.md lets a process rely on a measure. */
const MEASURE_LASTS_MS = 1000;

export function* refusedStartsLeaveNoRun({ witness, chronicle }: Evidence): Iterable<string> {
  for (const history of chronicle.all) {
    const wasRefused = witness.knocks.some(({ id, refused }) => id === history.id && refused);
    if (wasRefused && firstAskedAt(history, witness) === undefined)
      yield `${history.id} began when every request for it had been refused.`;
  }
}

/**
 * A run that was both asked for and created while the store lacked room needs a process that could not know: one whose
 * measure, still fresh, had shown room or had failed. A cancel over NATS also records the start that it is for,
 * and so those before it in its conversation.
 */
export function* nothingEntersAFullStore({ witness, chronicle, store, trace }: Evidence): Iterable<string> {
  for (const history of chronicle.all.filter(({ run }) => !run.start.parent)) {
    const { id, run } = history;
    const askedAt = run.start.startedBy?.startsWith('schedule:')
      ? tickOf(id)
      : firstAskedAt(history, witness);
    const { at = 0, tick = 0 } = witness.appends.find(({ log }) => log === `run.${id}`) ?? {};
    const shortage = store.space.shortages.find(
      ({ from, until }) => askedAt !== undefined && from <= askedAt && askedAt < until,
    );
    if (askedAt === undefined || !shortage) continue;
    if (at >= shortage.until) {
      if (run.start.reply) trace.count('start that waited in the intake for room');
      continue;
    }
    const wasUnaware = witness.measures.some(
      ({ from, until = Infinity, sawLimit }) => !sawLimit && from <= at && askedAt < until + MEASURE_LASTS_MS,
    );
    const wasCancelled =
      run.start.reply &&
      witness.cancels.some(
        ({ runId, tick: cancelledAt }) =>
          cancelledAt < tick && (runId === id || comesAfter(chronicle.histories.get(runId), history)),
      );
    if (!wasUnaware && !wasCancelled) yield `${id} was let into a store that was ${shortage.level}.`;
  }
}

function comesAfter(later: History | undefined, { run }: History): boolean {
  const { conversationId } = run.start;
  return (
    conversationId !== undefined &&
    later?.run.start.conversationId === conversationId &&
    later.run.createdAt >= run.createdAt
  );
}

/** The time of the first request that may have made this run. */
function firstAskedAt({ id, facts }: History, { knocks }: Witness): number | undefined {
  return knocks.find((knock) => knock.id === id && !knock.refused && knock.tick < (facts[0]?.tick ?? 0))?.at;
}
