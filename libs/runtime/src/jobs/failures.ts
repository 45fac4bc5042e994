import { messageOf, PawlError } from '@pawl/kernel';
import type { Job } from '@pawl/ports';
import { Unreadable } from '@pawl/protocol';
import { Postponed } from './postponed.ts';

/** A first try and three quick retries, as a call has before its fault is an incident. */
const QUICK_DELIVERIES = 4;
const MOST_DELIVERIES = 10;

/** Thrown by a handler whose job has failed while a live run needs it. The job comes back however often that happens. */
export class StillNeeded extends Error {
  constructor(cause: unknown) {
    super(messageOf(cause), { cause });
  }
}

export function hasUsedQuickRetries({ deliveries }: Job): boolean {
  return deliveries >= QUICK_DELIVERIES;
}

/** Whether a job's failure should be shown as an incident. An outage passes by itself, and so does an old release. */
export function isLasting(error: unknown, job: Job): boolean {
  if (error instanceof Unreadable) return true;
  if (error instanceof Postponed) return false;
  const passes = error instanceof PawlError && ['UNAVAILABLE', 'FORMAT_TOO_NEW'].includes(error.code);
  return !passes && hasUsedQuickRetries(job);
}

/** Whether a job that failed so should become a dead letter. */
export function isHopeless(error: unknown, job: Job): boolean {
  if (error instanceof StillNeeded || !isLasting(error, job)) return false;
  return error instanceof Unreadable || job.deliveries >= MOST_DELIVERIES;
}
