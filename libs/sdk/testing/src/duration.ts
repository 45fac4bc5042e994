import { z } from 'zod';
import { check } from './check.ts';

/** A length of time: the sum of its parts. */
export interface Duration {
  readonly days?: number;
  readonly hours?: number;
  readonly minutes?: number;
  readonly seconds?: number;
  readonly milliseconds?: number;
}

const part = z.number().min(0).default(0);
const durationSchema = z.strictObject(
  { days: part, hours: part, minutes: part, seconds: part, milliseconds: part },
  'A duration has days, hours, minutes, seconds or milliseconds, such as { hours: 2 }',
);

export function millisecondsIn(duration: Duration): number {
  const { days, hours, minutes, seconds, milliseconds } = check('The duration', durationSchema, duration);
  return Math.round((((days * 24 + hours) * 60 + minutes) * 60 + seconds) * 1000 + milliseconds);
}
