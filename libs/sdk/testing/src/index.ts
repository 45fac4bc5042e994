export type { Duration } from './duration.ts';
export type { TestPawlOptions } from './options.ts';
export { replayJournal, type ReplayOptions } from './replay-journal.ts';
export type {
  ModelErrorReason,
  Script,
  ScriptedCall,
  ScriptedMessage,
  ScriptedModel,
  ScriptedRequest,
  ScriptedTurn,
} from './script.ts';
export { scriptedModel } from './scripted-model.ts';
export { startTestPawl } from './start.ts';
export type {
  TestApproval,
  TestClock,
  TestDecision,
  TestPawl,
  TestReply,
  TestStart,
  TestWorkflowStart,
} from './test-pawl.ts';
