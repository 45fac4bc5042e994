import { readable, Unreadable, wire } from './wire.ts';

/** What a process says of itself. */
export interface Presence {
  /** New at every start. */
  readonly id: string;
  readonly host: string;
  readonly version: string;
  readonly services: readonly string[];
  /** The queues that it takes jobs from. None once it has begun to stop. */
  readonly queues: readonly string[];
  readonly startedAt: string;
  /** How many of the jobs that it holds wait for a quota, by queue. */
  readonly throttled?: Readonly<Record<string, number>>;
  /** How many of them wait for a slot, by queue. */
  readonly readAhead?: Readonly<Record<string, number>>;
}

export const ROLL_CALL_TOPIC = 'roll-call';
export const presenceTopic = (rollCallId: string): string => `present.${rollCallId}`;

export function encodeRollCall(id: string): Uint8Array {
  return wire.RollCall.encode({ id }).finish();
}

/** Gives its id, which is safe to put in a topic. */
export function decodeRollCall(bytes: Uint8Array): string {
  const { id } = readable('a roll call', () => wire.RollCall.decode(bytes));
  if (!/^[\w-]+$/.test(id)) throw new Unreadable('A roll call has no usable id.');
  return id;
}

export function encodePresence({ services, queues, ...rest }: Presence): Uint8Array {
  return wire.Presence.encode({ ...rest, services: [...services], queues: [...queues] }).finish();
}

export function decodePresence(bytes: Uint8Array): Presence {
  const { id, host, version, services, queues, startedAt, throttled, readAhead } = readable(
    'a presence',
    () => wire.Presence.decode(bytes),
  );
  return { id, host, version, services, queues, startedAt, throttled, readAhead };
}
