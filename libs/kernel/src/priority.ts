export const PRIORITIES = ['high', 'normal', 'low'] as const;

/** How soon a run's work is done while other work waits too. */
export type Priority = (typeof PRIORITIES)[number];
