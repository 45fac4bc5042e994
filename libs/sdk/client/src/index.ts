export {
  defineConnector,
  ToolError,
  type CallContext,
  type Connector,
  type Operation,
} from '@pawl/connectors/define';
export {
  PawlError,
  type Capability,
  type Failure,
  type Json,
  type JsonObject,
  type RunStatus,
  type RunSummary,
  type Usage,
} from '@pawl/kernel';
export type { Cases } from './cases.ts';
export { PawlClient } from './client.ts';
export type {
  Conversation,
  ConversationCall,
  ConversationItem,
  ConversationQuery,
  Conversations,
} from './conversations.ts';
export type { DeadLetters } from './dead-letters.ts';
export type { Definitions } from './definitions.ts';
export type { Erasure, ErasureOptions, ErasureRequest } from './erasures.ts';
export type { ClientOptions } from './options.ts';
export type { Pauses } from './pauses.ts';
export { ResponseError } from './response-error.ts';
export type { Runs } from './runs.ts';
export type { Schedules } from './schedules.ts';
export type { Tasks } from './tasks.ts';
export type * from './types.ts';
