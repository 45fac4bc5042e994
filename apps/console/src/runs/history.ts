import type { RunEvent } from '@pawl/client';

/** The history with what has been heard since. If events in between have expired, it begins again after them. */
export function extended(known: readonly RunEvent[], heard: readonly RunEvent[]): RunEvent[] {
  const last = known.at(-1)?.seq ?? 0;
  const all = [...known, ...heard.filter(({ seq }) => seq > last)];
  return all.slice(all.findLastIndex(({ seq }, index) => all[index - 1]?.seq !== seq - 1));
}

/** How many events came before the first that is kept. */
export function missingBefore(events: readonly RunEvent[]): number {
  return (events[0]?.seq ?? 1) - 1;
}
