/** What a start does if a run of its conversation is in progress. */
export const WHEN_BUSY = ['queue', 'interrupt', 'join', 'skip'] as const;
export type WhenBusy = (typeof WHEN_BUSY)[number];
