import { ACCESS_OPERATIONS } from './access.ts';
import { CASE_OPERATIONS } from './cases.ts';
import { CONVERSATION_OPERATIONS } from './conversations.ts';
import { CHAT_OPERATIONS } from './chat.ts';
import { DEAD_LETTER_OPERATIONS } from './dead-letters.ts';
import { DEFINITION_OPERATIONS } from './definitions.ts';
import { ERASURE_OPERATIONS } from './erasures.ts';
import { FLEET_OPERATIONS } from './fleet.ts';
import { PAUSE_OPERATIONS } from './pauses.ts';
import { RUN_OPERATIONS } from './runs.ts';
import { SCHEDULE_OPERATIONS } from './schedules.ts';
import { TASK_OPERATIONS } from './tasks.ts';
import { USAGE_OPERATIONS } from './usage.ts';

export const OPERATIONS = {
  ...RUN_OPERATIONS,
  ...CONVERSATION_OPERATIONS,
  ...CASE_OPERATIONS,
  ...CHAT_OPERATIONS,
  ...TASK_OPERATIONS,
  ...DEFINITION_OPERATIONS,
  ...SCHEDULE_OPERATIONS,
  ...DEAD_LETTER_OPERATIONS,
  ...USAGE_OPERATIONS,
  ...ERASURE_OPERATIONS,
  ...FLEET_OPERATIONS,
  ...PAUSE_OPERATIONS,
  ...ACCESS_OPERATIONS,
};

export type OperationId = keyof typeof OPERATIONS;
