import { decide } from './decide.ts';
import type { Entry, Event } from './event.ts';
import { evolve } from './evolve.ts';
import type { Input } from './input.ts';
import { sameJson, type Json } from './json.ts';
import type { Machines } from './machine.ts';
import type { Run } from './run.ts';
import { basisOf } from './snapshot.ts';

/** The first event that is not decided now as it was then. One side is absent if the other has an extra event. */
export interface Divergence {
  readonly seq: number;
  readonly recorded?: Event;
  readonly replayed?: Event;
}

/** Decides each recorded input again, at its recorded time. The responses are in the inputs, so nothing is called. */
export function replay(machines: Machines, entries: Iterable<Entry>): Divergence | undefined {
  let run: Run | undefined;
  for (const entry of entries) {
    const { input, events, at } = entry;
    run = basisOf(entry, run);
    const decided = decide(machines, run, { ...(input as Input), at });
    for (let index = 0; index < Math.max(events.length, decided.length); index++) {
      const [recorded, replayed] = [events[index], decided[index]];
      if (recorded?.type !== replayed?.type || !sameJson(recorded?.data as Json, replayed?.data as Json)) {
        return { seq: (run?.seq ?? 0) + index + 1, recorded, replayed };
      }
    }
    run = evolve(machines, run, events, at);
  }
  return undefined;
}
