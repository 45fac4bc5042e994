import { BOUNDED, CallFailure, type Reason, type Retry } from '../failure.ts';

/** For each stop reason: `null` if the turn is usable, or else why it is not. */
export type StopReasons = Readonly<Record<string, Reason | null>>;

const RETRIES: Partial<Record<Reason, Retry>> = { malformed: BOUNDED, unavailable: { retry: 'transient' } };

/** Throws unless `stop` is a usable ending. */
export function checkStop(reasons: StopReasons, stop: string, explanation?: string): void {
  const reason = Object.hasOwn(reasons, stop) ? reasons[stop] : 'unknown_stop';
  if (!reason) return;
  const detail = explanation ? `${stop}: ${explanation}` : stop;
  throw new CallFailure(reason, detail, RETRIES[reason]);
}

/** Stands for the stop reason when a response gives none. */
export const NO_STOP_REASON = 'no stop reason';
