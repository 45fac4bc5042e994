export type * from './admission.ts';
export { recordCall, type CallRecord } from './call-record.ts';
export * from './child.ts';
export { commandRefusal } from './command.ts';
export * from './content.ts';
export * from './deadline.ts';
export * from './decide.ts';
export * from './decision-builder.ts';
export * from './effect.ts';
export * from './event.ts';
export * from './evolve.ts';
export * from './exact-json.ts';
export * from './failure.ts';
export { modelIndexOf, nextModelOf, OUTAGE_REASONS, outageReasonOf, type OutageReason } from './fallback.ts';
export * from './files.ts';
export type * from './grant.ts';
export { schemaOfOnly } from './hold.ts';
export * from './ids.ts';
export * from './index-of-id.ts';
export type * from './input.ts';
export * from './json.ts';
export * from './safe-parse.ts';
export * from './least.ts';
export { openQuestion } from './message.ts';
export * from './limits.ts';
export type * from './machine.ts';
export * from './memoize.ts';
export * from './model.ts';
export type * from './outcome.ts';
export * from './priority.ts';
export * from './replay.ts';
export * from './run.ts';
export * from './run-type.ts';
export {
  nextReadingId,
  signalKey,
  signalRefusal,
  standingWatches,
  type MessageRequest,
  type SignalRequest,
} from './signal.ts';
export * from './snapshot.ts';
export * from './start.ts';
export * from './task/events.ts';
export { taskNotFound, taskRefusal } from './task/refusal.ts';
export * from './task/verdicts.ts';
export { replyRefusal } from './task/reply.ts';
export * from './task/starter-question.ts';
export { abridgeTask, viewTask, type TaskView } from './task/view.ts';
export * from './tenant.ts';
export * from './text.ts';
export { iso } from './time.ts';
export * from './tool.ts';
export * from './trace.ts';
export * from './usage.ts';
export * from './view.ts';
export * from './when-busy.ts';
