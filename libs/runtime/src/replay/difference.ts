import { isJsonObject, sameJson, type Divergence, type Event, type Json } from '@pawl/kernel';
import { z } from 'zod';

/** A divergence, narrowed down for a reader. */
export interface Difference extends Divergence {
  /** The first field that differs, such as `data.call.args.amount`. Absent when the events' types differ. */
  readonly field?: string;
  /** All of it in three lines. */
  readonly message: string;
}

const SHOWN_CHARS = 200;
const LEAD_CHARS = 40;

export function explain(runId: string, divergence: Divergence): Difference {
  const { seq, recorded, replayed } = divergence;
  const where = `Run ${runId} diverges at event ${seq}`;
  if (recorded?.type !== replayed?.type) {
    return { ...divergence, message: lines(where, describe(recorded), describe(replayed)) };
  }
  const { path, sides } = narrow(['data'], recorded?.data as Json, replayed?.data as Json);
  const field = z.core.toDotPath(path);
  const [then = '', now = ''] = sides.map((side) => (side === undefined ? 'absent' : JSON.stringify(side)));
  const from = Math.max(then.length, now.length) > SHOWN_CHARS ? sharedLength(then, now) - LEAD_CHARS : 0;
  const message = lines(`${where} (${recorded?.type ?? ''}), in ${field}`, clip(then, from), clip(now, from));
  return { ...divergence, field, message };
}

type Side = Json | undefined;
type Path = (string | number)[];

function narrow(path: Path, a: Side, b: Side): { path: Path; sides: Side[] } {
  const key = keysOfBoth(a, b).find((each) => !sameJson(member(a, each), member(b, each)));
  return key === undefined ? { path, sides: [a, b] } : narrow([...path, key], member(a, key), member(b, key));
}

function keysOfBoth(a: Side, b: Side): Path {
  if (Array.isArray(a) && Array.isArray(b)) return [...(a.length > b.length ? a : b).keys()];
  return isJsonObject(a) && isJsonObject(b) ? Object.keys({ ...a, ...b }) : [];
}

function member(container: Side, key: string | number): Side {
  const members = container as Record<string | number, Side>;
  return Object.hasOwn(members, key) ? members[key] : undefined;
}

function sharedLength(a: string, b: string): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}

function describe(event: Event | undefined): string {
  return event ? `${event.type} ${clip(JSON.stringify(event.data), 0)}` : 'no event';
}

function clip(text: string, from: number): string {
  const start = Math.max(from, 0);
  const end = start + SHOWN_CHARS;
  return `${start > 0 ? '…' : ''}${text.slice(start, end).toWellFormed()}${end < text.length ? '…' : ''}`;
}

function lines(heading: string, recorded: string, replayed: string): string {
  return `${heading}:\n  recorded  ${recorded}\n  replayed  ${replayed}`;
}
