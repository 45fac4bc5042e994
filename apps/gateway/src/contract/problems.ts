import { z } from 'zod';

/** Each code that the API answers with, and its HTTP status. */
export const STATUS_OF = {
  INVALID_INPUT: 400,
  UNAUTHENTICATED: 401,
  FORBIDDEN: 403,
  CONVERSATION_NOT_FOUND: 404,
  DEAD_LETTER_NOT_FOUND: 404,
  DEFINITION_NOT_FOUND: 404,
  ITEM_NOT_FOUND: 404,
  PAUSE_NOT_FOUND: 404,
  ROUTE_NOT_FOUND: 404,
  RUN_NOT_FOUND: 404,
  SCHEDULE_NOT_FOUND: 404,
  TASK_NOT_FOUND: 404,
  CONVERSATION_CONFLICT: 409,
  DEAD_LETTER_NOT_REPLAYABLE: 409,
  ITEM_NOT_READY: 409,
  NO_INCIDENT: 409,
  NOT_LISTENING: 409,
  RUN_ENDED: 409,
  RUN_ID_CONFLICT: 409,
  TASK_ALREADY_APPROVED: 409,
  TASK_CHANGED: 409,
  TASK_CLAIMED: 409,
  TASK_CLOSED: 409,
  BODY_TOO_LARGE: 413,
  UNSUPPORTED_MEDIA_TYPE: 415,
  AGENT_SPEC_ERROR: 422,
  CASE_TOO_LARGE: 422,
  EXPRESSION_ERROR: 422,
  INVALID_TIMER: 422,
  TOOL_NOT_ALLOWED: 422,
  TOOL_UNRESOLVED: 422,
  VALUE_TOO_LARGE: 422,
  INVALID_DEFINITION: 422,
  BACKLOG_FULL: 429,
  MAILBOX_FULL: 429,
  INTERNAL_ERROR: 500,
  NOT_OFFERED: 501,
  STORE_FULL: 503,
  UNAVAILABLE: 503,
} as const;

export type ProblemCode = keyof typeof STATUS_OF;

export const PROBLEM_JSON = 'application/problem+json';

export const problem = z.object({
  type: z.string(),
  title: z.string(),
  status: z.int(),
  code: z.string(),
  detail: z.string(),
});

export function isProblemCode(code: string): code is ProblemCode {
  return Object.hasOwn(STATUS_OF, code);
}
