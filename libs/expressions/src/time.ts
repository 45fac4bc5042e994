/**
 * CEL's timestamps and durations, worked out in nanoseconds. The library's own lose the sign of a duration's
 * fraction, roll 30 February over into March, and read some times in the zone of the machine.
 */
import { Duration } from '@marcbachmann/cel-js/evaluator';
import { Temporal } from 'temporal-polyfill';

const MILLISECOND = 1_000_000n;
const SECOND = 1000n * MILLISECOND;
/** CEL's timestamps lie in the years 1 to 9999, and its durations within 10,000 years. */
const FIRST_INSTANT = -62_135_596_800n * SECOND;
const LAST_INSTANT = 253_402_300_800n * SECOND - 1n;
const LONGEST_DURATION = 315_576_000_000n * SECOND;

const LONGEST_TIMESTAMP = 64;
/** Temporal would read a leap second as the second before it. */
const LEAP_SECOND = ':60';
/** A unit with no number before it, which the library reads as zero. */
const BARE_UNIT = /(?:^[+-]?|[hs]|m(?!s))\.?[a-zµ]/;

export type Time = Date | Duration;

/** The library knows a timestamp as a Date, which holds only milliseconds. */
const instants = new WeakMap<Date, bigint>();

export function isTime(value: unknown): value is Time {
  return value instanceof Date || value instanceof Duration;
}

/** A duration's length, or the time since the epoch. */
export function nanosecondsOf(time: Time): bigint {
  if (time instanceof Duration) return time.seconds * SECOND + BigInt(time.nanos);
  return instants.get(time) ?? BigInt(time.getTime()) * MILLISECOND;
}

export function parseTimestamp(text: string): Date {
  const instant =
    text.length > LONGEST_TIMESTAMP || text.includes(LEAP_SECOND) ? undefined : parseInstant(text);
  if (instant) return toTimestamp(instant.epochNanoseconds);
  const quoted = JSON.stringify(text.slice(0, LONGEST_TIMESTAMP));
  throw new Error(`${quoted} is not a real time with an offset, such as "2030-01-31T09:00:00Z"`);
}

function parseInstant(text: string): Temporal.Instant | undefined {
  try {
    return Temporal.Instant.from(text);
  } catch {
    return undefined;
  }
}

/** Checks what the library made of a duration's text. */
export function checkDuration(text: string, duration: Duration): Duration {
  if (BARE_UNIT.test(text)) throw new Error(`the duration ${JSON.stringify(text)} has a unit with no number`);
  return toDuration(nanosecondsOf(duration));
}

/** Gives nothing for two operands that CEL does not add. */
export function addTimes(a: Time, b: Time): Time | undefined {
  if (a instanceof Date && b instanceof Date) return undefined;
  const sum = nanosecondsOf(a) + nanosecondsOf(b);
  return a instanceof Date || b instanceof Date ? toTimestamp(sum) : toDuration(sum);
}

/** Gives nothing for two operands that CEL does not subtract. */
export function subtractTimes(a: Time, b: Time): Time | undefined {
  const difference = nanosecondsOf(a) - nanosecondsOf(b);
  if (a instanceof Date) return b instanceof Date ? toDuration(difference) : toTimestamp(difference);
  return b instanceof Date ? undefined : toDuration(difference);
}

export function millisecondsOf(duration: Duration): bigint {
  return nanosecondsOf(duration) / MILLISECOND;
}

/** The methods that read a timestamp in a zone. CEL counts from 0 in all but `getDate` and the year. */
export const CALENDAR_FIELDS: Readonly<Record<string, (time: Temporal.ZonedDateTime) => number>> = {
  getFullYear: ({ year }) => year,
  getMonth: ({ month }) => month - 1,
  getDate: ({ day }) => day,
  getDayOfMonth: ({ day }) => day - 1,
  getDayOfYear: ({ dayOfYear }) => dayOfYear - 1,
  getDayOfWeek: ({ dayOfWeek }) => dayOfWeek % 7,
  getHours: ({ hour }) => hour,
  getMinutes: ({ minute }) => minute,
  getSeconds: ({ second }) => second,
};

export function inZone(timestamp: Date, zone: string): Temporal.ZonedDateTime {
  return new Temporal.ZonedDateTime(nanosecondsOf(timestamp), zone);
}

/** A timestamp has milliseconds, and further digits only if they are not zero. A duration reads `-1.5s`. */
export function formatTime(time: Time): string {
  const nanoseconds = nanosecondsOf(time);
  if (time instanceof Date) {
    const rest = nanoseconds - BigInt(time.getTime()) * MILLISECOND;
    return time.toISOString().replace('Z', `${fractionDigits(rest, 6)}Z`);
  }
  const length = nanoseconds < 0n ? -nanoseconds : nanoseconds;
  const fraction = fractionDigits(length % SECOND, 9);
  return `${nanoseconds < 0n ? '-' : ''}${length / SECOND}${fraction && `.${fraction}`}s`;
}

function fractionDigits(fraction: bigint, places: number): string {
  return String(fraction).padStart(places, '0').replace(/0+$/, '');
}

function toTimestamp(nanoseconds: bigint): Date {
  if (nanoseconds < FIRST_INSTANT || nanoseconds > LAST_INSTANT) {
    throw new Error('the timestamp lies outside the years 1 to 9999');
  }
  const timestamp = new Date(new Temporal.Instant(nanoseconds).epochMilliseconds);
  instants.set(timestamp, nanoseconds);
  return timestamp;
}

function toDuration(nanoseconds: bigint): Duration {
  if (nanoseconds > LONGEST_DURATION || nanoseconds < -LONGEST_DURATION) {
    throw new Error('the duration is longer than 10,000 years');
  }
  return new Duration(nanoseconds / SECOND, Number(nanoseconds % SECOND));
}
