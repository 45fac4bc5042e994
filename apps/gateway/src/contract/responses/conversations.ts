import type { FilePart } from '@pawl/kernel';
import {
  CALL_STATUSES,
  ITEM_ROLES,
  type ConversationCall,
  type ConversationItem,
  type ConversationView,
} from '@pawl/runtime';
import { z } from 'zod';
import { failure, json, object, strings, time } from './parts.ts';

const file = z.object({
  type: z.literal('file'),
  mediaType: z.string(),
  data: z.string().describe('In base64.'),
  name: z.string().optional(),
}) satisfies z.ZodType<FilePart>;

export const conversationCall = z.object({
  id: z.string().describe("Its id in the run's history."),
  tool: z.string(),
  status: z
    .enum(CALL_STATUSES)
    .describe('A `rejected` or `cancelled` call never ran. An `unknown` one may have taken effect.'),
  taskId: z.string().optional().describe('The task that it waits for.'),
  args: object.optional(),
  result: json.optional(),
  error: failure.optional(),
  abridged: z
    .literal(true)
    .optional()
    .describe("`args`, `result` or `error` was too large, and is only in the run's history."),
}) satisfies z.ZodType<ConversationCall>;

export const conversationItem = z.object({
  id: z.string().describe('Unique in the conversation. A message keeps it when it leaves the line.'),
  runId: z
    .string()
    .describe('For a message, the start that sent it. Otherwise the run in which it was said.'),
  role: z.enum(ITEM_ROLES).describe('`system` is for a run that ended without an answer.'),
  text: z.string(),
  at: time,
  by: z.string().optional().describe('The user who wrote a message or an answer, or who cancelled the run.'),
  files: z.array(file).optional(),
  waiting: z.literal(true).optional().describe('The message waits in line behind another run.'),
  answeredBy: z.string().optional().describe('The run in progress that took this message.'),
  replyTo: z.string().optional().describe('The `taskId` of the question that this answers.'),
  calls: z.array(conversationCall).optional(),
  question: z
    .object({ taskId: z.string(), open: z.boolean(), options: strings.optional() })
    .optional()
    .describe('Set if the text is a question of `pawl:ask`.'),
  ending: z
    .object({
      status: z.enum(['failed', 'cancelled']),
      error: failure.optional(),
      interruptedBy: z.string().optional().describe('The run whose message interrupted it.'),
    })
    .optional(),
}) satisfies z.ZodType<ConversationItem>;

export const conversation = z.object({
  id: z.string(),
  ref: z.string().optional().describe('The agent as its first run had it, as `name@version`.'),
  context: object,
  items: z.array(conversationItem).describe('Oldest first, whichever end the paging began at.'),
  next: z.string().nullable().describe('Null on the last page.'),
}) satisfies z.ZodType<ConversationView>;
