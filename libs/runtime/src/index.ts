export { DeadLettersApi, type DeadLetterSummary, type DeadLetterView } from './api/dead-letters-api.ts';
export {
  DefinitionsApi,
  type DefinitionSummary,
  type DefinitionView,
  type Publication,
} from './api/definitions-api.ts';
export { FleetApi, type Fleet, type FleetQueue } from './api/fleet-api.ts';
export { JOURNAL_FORMAT, journalDocument, type JournalDocument } from './api/journal-document.ts';
export { ProgressApi, type Progress } from './api/progress-api.ts';
export { RunsApi } from './api/runs-api.ts';
export { CasesApi } from './api/cases-api.ts';
export { Notes } from './notes.ts';
export { SignalsApi } from './api/signals-api.ts';
export { TasksApi, type TaskDecision, type TaskUser } from './api/tasks-api.ts';
export { Consumer, isHopeless, type Feed, type Handler } from './consumer.ts';
export { Core } from './core.ts';
export { FleetGauges } from './fleet-gauges.ts';
export { attemptKey } from './jobs.ts';
export { MACHINES } from './machines.ts';
export type { Ports, Settings } from './ports.ts';
export { Throttle } from './quotas/throttle.ts';
export type { CallReporter } from './reducer-client.ts';
export { answerRollCalls, rollCall } from './roll-call.ts';
export { runNotFound, Runs } from './runs.ts';
export { Retention } from './retention/retention.ts';
export { Sweeper } from './retention/sweeper.ts';
export { checkJournal, readJournal } from './replay/read-journal.ts';
export { replayJournal } from './replay/replay-journal.ts';
export type { TrialSpec } from './replay/under-spec.ts';
export { Announcer } from './services/announcer.ts';
export { Inbox } from './services/inbox.ts';
export { Intake } from './services/intake.ts';
export { ModelExecutor } from './services/model-executor.ts';
export { Reducer } from './services/reducer.ts';
export { Relay } from './services/relay.ts';
export { Timers } from './services/timers.ts';
export { ToolExecutor } from './services/tool-executor.ts';
export { Webhook, webhookQueue, type WebhookSettings } from './services/webhook.ts';
export { Worker } from './services/worker.ts';
export { currentVersion } from './definitions.ts';
export { deployFile } from './deployment.ts';
