export * from './broker.ts';
export * from './clock.ts';
export type * from './dispatch.ts';
export * from './journal.ts';
export * from './letter-ids.ts';
export type * from './listings.ts';
export type * from './log.ts';
export * from './persist.ts';
export * from './queues.ts';
