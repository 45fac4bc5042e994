export { CasesApi } from './api/cases-api.ts';
export * from './api/conversations-api.ts';
export { currentIndex } from './api/current-index.ts';
export {
  DeadLettersApi,
  type DeadLetterReplay,
  type DeadLetterSummary,
  type DeadLetterView,
} from './api/dead-letters-api.ts';
export {
  DefinitionsApi,
  type DefinitionSummary,
  type DefinitionVersion,
  type DefinitionView,
  type Publication,
} from './api/definitions-api.ts';
export { ErasuresApi, subjectNotFound, type ErasureView, type Requester } from './api/erasures-api.ts';
export { FleetApi, type Fleet, type FleetQueue } from './api/fleet-api.ts';
export { HistoryApi, type ReaderMemory } from './api/history-api.ts';
export { JOURNAL_FORMAT, journalDocument, type JournalDocument } from './api/journal-document.ts';
export { PausesApi, type PauseRequest } from './api/pauses-api.ts';
export { ProgressApi, type Progress } from './api/progress-api.ts';
export { RunsApi } from './api/runs-api.ts';
export { SchedulesApi, type ScheduleView } from './api/schedules-api.ts';
export { SignalsApi } from './api/signals-api.ts';
export * from './admissions/confinement.ts';
export { definitionNotFound } from './api/definitions-api.ts';
export { filteredPage } from './api/filtered-page.ts';
export { mayDecideTask, type TaskUser } from './api/task-access.ts';
export { TasksApi, type TaskDecision } from './api/tasks-api.ts';
export { UsageApi, type UsageGroup, type UsageQuery } from './api/usage-api.ts';
export { BaseCore } from './base-core.ts';
export { followDrafts, type Draft } from './calls/drafts.ts';
export { EXTERNAL_CLAIMANT } from './calls/external-dispatch.ts';
export { LiveText } from './calls/live-text.ts';
export { pauseHolding, PreCallCheck } from './calls/pre-call-check.ts';
export { modelCallOf } from './calls/transcripts.ts';
export { Worker, type Executor, type Permit } from './calls/worker.ts';
export { Core } from './core.ts';
export { currentVersion } from './definitions/definitions.ts';
export { deployFile } from './definitions/deployment.ts';
export type { ListedFile } from './definitions/skill-file-store.ts';
export * from './erasure-log.ts';
export { Consumer, type Feed, type Handler } from './jobs/consumer.ts';
export { hasUsedQuickRetries, isHopeless, isLasting, StillNeeded } from './jobs/failures.ts';
export type { LocalInbox, TaskCommand } from './jobs/inbox-client.ts';
export { attemptKey, parseAttemptKey } from './jobs/jobs.ts';
export { knownQueues } from './jobs/known-queues.ts';
export { Postponed } from './jobs/postponed.ts';
export { reply } from './jobs/receipts.ts';
export type { CallReporter, LocalReducer } from './jobs/reducer-client.ts';
export { REPLAY_OUTCOMES } from './jobs/replay-letter.ts';
export { Ledger, type LogDefinition } from './journal/ledger.ts';
export { Register } from './journal/register.ts';
export { KeyedMutex } from './keyed-mutex.ts';
export { Notes } from './notes.ts';
export { answerRollCalls, rollCall } from './observability/roll-call.ts';
export type { BasePorts, Ports, Price, Settings } from './ports.ts';
export { RECOUNT_MS, type Room } from './quotas/backlog-bound.ts';
export { CircuitBreaker } from './quotas/circuit-breaker.ts';
export type { StartGate } from './quotas/start-gate.ts';
export { Line, type Place } from './quotas/line.ts';
export { estimateTokens, type Demand } from './quotas/quota.ts';
export { Throttle } from './quotas/throttle.ts';
export { checkJournal, readJournal } from './replay/read-journal.ts';
export { replayJournal } from './replay/replay-journal.ts';
export type { TrialSpec } from './replay/under-spec.ts';
export { requireBroker } from './require-broker.ts';
export { ancestorsOf, isCutOff } from './runs/ancestors.ts';
export { changes } from './runs/changes.ts';
export { followTree } from './runs/follow-tree.ts';
export { listedRuns } from './runs/listed-runs.ts';
export { pauseKey, watchKey } from './runs/listing.ts';
export { foldRun, MACHINES } from './runs/machines.ts';
export { changedTopic } from './runs/outbox.ts';
export { isStartQueued, queuedInConversation, queuedStartOf } from './runs/queued-starts.ts';
export { callerConfinement, callerReaches, reaches } from './runs/reach.ts';
export { Rekeyer } from './runs/rekeyer.ts';
export { firstAnswer, type FirstAnswer } from './runs/repeats.ts';
export { runNotFound, Runs } from './runs/runs.ts';
export { TASK_EVENTS_QUEUE, taskEventJobsSince } from './runs/task-events.ts';
export {
  markTickStarted,
  newTickRunId,
  scheduleState,
  starterOf,
  type ScheduledRun,
  type ScheduleState,
} from './schedules/schedule-state.ts';
export { ServiceRunner } from './service-runner.ts';
export type { CoreOf, JobHandler, Service } from './service.ts';
export { liveTree } from './runs/live-tree.ts';
