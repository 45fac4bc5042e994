import { appendResults } from './compaction/results.ts';
import { positionOf, type Call, type CallOutcome, type Loop } from './state.ts';

export const ownId = (call: Call): string => call.id;

/** Updates the call for which `idOf` gives this id, and keeps the turn's counts in step. */
export function updateCall(
  loop: Loop,
  idOf: (call: Call) => string,
  id: string,
  to: (call: Call) => Partial<Call>,
): Loop {
  const position = positionOf(id);
  const before = loop.calls[position];
  if (!before || idOf(before) !== id) return loop;
  const after = { ...before, ...to(before) };
  const difference = (counts: (call: Call) => boolean): number =>
    Number(counts(after)) - Number(counts(before));
  return {
    ...loop,
    calls: loop.calls.with(position, after),
    counts: {
      unfinished: loop.counts.unfinished + difference(({ outcome }) => !outcome),
      idle: loop.counts.idle + difference(({ outcome, busy }) => !outcome && !busy),
    },
  };
}

/** Results join the transcript together, in call order, when the last of them is in. */
export function finishCall(loop: Loop, id: string, outcome: CallOutcome): Loop {
  const next = updateCall(loop, ownId, id, () => ({ busy: false, outcome }));
  return next.counts.unfinished > 0 ? next : appendResults(next);
}
