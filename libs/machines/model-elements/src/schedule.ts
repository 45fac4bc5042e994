import { PawlError } from '@pawl/kernel';
import { Temporal } from 'temporal-polyfill';

/** When a timer fires. */
export interface Schedule {
  readonly firstAt: number;
  /** Of a cycle: an ISO 8601 duration, and how often it fires in all. Absent `times` is without end. */
  readonly every?: string;
  readonly times?: number;
}

const CYCLE = /^R(\d{0,9})\/(?:([^/]+)\/)?(P[^/]+)$/;
const SHORTEST_CYCLE_MS = 100;

/**
 * Reads an ISO 8601 duration (`PT5M`), time (`2030-01-01T09:00:00Z`) or cycle (`R3/PT5M`, `R/<time>/P1D`) as of `at`.
 * Months and days are counted in UTC, as is a time that names neither an offset nor a zone. Throws `INVALID_TIMER`.
 */
export function scheduleOf(text: unknown, at: number): Schedule {
  if (typeof text === 'string' && /^\s*R0+\//.test(text)) {
    throw new PawlError('INVALID_TIMER', 'A cycle must fire at least once.');
  }
  try {
    const given = (text as string).trim();
    const [, times, start, every] = CYCLE.exec(given) ?? [];
    if (every === undefined) return { firstAt: given.startsWith('P') ? after(at, given) : timeOf(given) };
    if (after(at, every) - at < SHORTEST_CYCLE_MS) throw new RangeError();
    return {
      firstAt: start === undefined ? after(at, every) : timeOf(start),
      every,
      times: times ? Number(times) : undefined,
    };
  } catch (error) {
    const forms = `an ISO 8601 duration (PT5M), time (2030-01-01T09:00:00Z) or cycle (R3/PT5M, of ${SHORTEST_CYCLE_MS} ms or more)`;
    throw new PawlError('INVALID_TIMER', `${JSON.stringify(text ?? null).slice(0, 80)} is not ${forms}.`, {
      cause: error,
    });
  }
}

/** What is left of a schedule that has fired at `at`. A cycle that was held up does not make up for lost turns. */
export function restOf({ firstAt, every, times }: Schedule, at: number): Schedule | undefined {
  if (every === undefined || (times !== undefined && times <= 1)) return undefined;
  const onTime = after(firstAt, every);
  return { firstAt: onTime > at ? onTime : after(at, every), every, times: times && times - 1 };
}

function after(time: number, duration: string): number {
  return Temporal.Instant.fromEpochMilliseconds(time).toZonedDateTimeISO('UTC').add(duration)
    .epochMilliseconds;
}

function timeOf(text: string): number {
  const hasOffset = /^[^[]*[T ][^[]*(Z|[+-]\d)/i.test(text);
  if (!hasOffset && /\[[^=\]]+\]/.test(text)) return Temporal.ZonedDateTime.from(text).epochMilliseconds;
  return (hasOffset ? Temporal.Instant.from(text) : Temporal.PlainDateTime.from(text).toZonedDateTime('UTC'))
    .epochMilliseconds;
}
