import { BOUNDED, CallFailure, type Reason } from '../failure.ts';

/** For each stop reason: `null` if the turn is usable, or else why it is not. */
export type StopReasons = Readonly<Record<string, Reason | null>>;

/** Throws unless `stop` is a usable ending. Only a malformed turn may come out better when asked again. */
export function checkStop(reasons: StopReasons, stop: string, explanation?: string): void {
  const reason = Object.hasOwn(reasons, stop) ? reasons[stop] : 'unknown_stop';
  if (!reason) return;
  const detail = explanation ? `${stop}: ${explanation}` : stop;
  throw new CallFailure(reason, detail, reason === 'malformed' ? BOUNDED : {});
}

/** Stands for the stop reason when a response gives none. */
export const NO_STOP_REASON = 'no stop reason';
