export * from './call-job.ts';
export * from './caller-letter.ts';
export type * from './callers.ts';
export * from './case-command.ts';
export * from './dead-letter.ts';
export * from './entry.ts';
export * from './inbox-job.ts';
export * from './intake.ts';
export * from './limited-values.ts';
export * from './outbox.ts';
export * from './cooldown.ts';
export * from './receipt.ts';
export {
  asReceived,
  decodeReducerJob,
  encodeReducerJob,
  targetOfReducerJob,
  type JobTarget,
  type ForkOrder,
  type Leave,
  type ReducerJob,
  type OwnCall,
} from './reducer-job.ts';
export * from './replies.ts';
export * from './requests.ts';
export * from './roll-call.ts';
export {
  flowOf,
  schedulingOfCallJob,
  schedulingOfReducerJob,
  type Flow,
  type Scheduling,
} from './scheduling.ts';
export * from './subjects.ts';
export * from './timer.ts';
export * from './values.ts';
export { readSentJson } from './sent-json.ts';
export { jsonBytes, parseJson, Unreadable } from './wire.ts';
export * from './task-event.ts';
export * from './text-piece.ts';
