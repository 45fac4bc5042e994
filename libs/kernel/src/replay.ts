import { decide } from './decide.ts';
import { cancelledId, type Entry, type Event } from './event.ts';
import { evolve } from './evolve.ts';
import type { Input } from './input.ts';
import { isJsonObject, sameJson, type Json, type JsonObject } from './json.ts';
import type { Machines } from './machine.ts';
import type { Run } from './run.ts';
import { basisOf } from './snapshot.ts';

/** The first event that is not decided now as it was then. One side is absent if the other has an extra event. */
export interface Divergence {
  readonly seq: number;
  readonly recorded?: Event;
  readonly replayed?: Event;
}

/** Members that events have gained since format version 1. An event that was recorded without one still matches. */
const ADDED_MEMBERS = ['gatedBy', 'gates', 'key', 'keySuffix', 'calls', 'perhapsMadeBy'];
/** The members of an event's data in which those may also appear. */
const NESTED = ['body', 'question'];

/** Decides each recorded input again, at its recorded time. The responses are in the inputs, so nothing is called. */
export function replay(machines: Machines, entries: Iterable<Entry>): Divergence | undefined {
  let run: Run | undefined;
  for (const entry of entries) {
    const { input, events, at } = entry;
    run = basisOf(entry, run);
    const decided = decide(machines, run, { ...(input as Input), at });
    const index = firstDifference(events, decided);
    if (index >= 0 && firstDifference(cancellationsFirst(events), cancellationsFirst(decided)) >= 0) {
      return { seq: (run?.seq ?? 0) + index + 1, recorded: events[index], replayed: decided[index] };
    }
    run = evolve(machines, run, events, at);
  }
  return undefined;
}

function firstDifference(recorded: readonly Event[], replayed: readonly Event[]): number {
  return (recorded.length > replayed.length ? recorded : replayed).findIndex((_, index) => {
    const [then, now] = [recorded[index], replayed[index]];
    const data = then?.data as Json;
    return then?.type !== now?.type || !sameJson(data, withoutAddedMembers(now?.data as Json, data));
  });
}

function withoutAddedMembers(replayed: Json, recorded: Json | undefined): Json {
  if (!isJsonObject(replayed) || !isJsonObject(recorded)) return replayed;
  const kept: JsonObject = { ...replayed };
  for (const name of ADDED_MEMBERS) if (recorded[name] === undefined) kept[name] = undefined;
  for (const name of NESTED) kept[name] &&= withoutAddedMembers(kept[name], recorded[name]);
  return kept;
}

/** Where in an entry an effect is cancelled makes no difference to the run. */
function cancellationsFirst(events: readonly Event[]): Event[] {
  const rank = (event: Event): string => cancelledId(event) ?? '~';
  return events.toSorted((a, b) => Number(rank(a) > rank(b)) - Number(rank(a) < rank(b)));
}
