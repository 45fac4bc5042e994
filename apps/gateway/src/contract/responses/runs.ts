import { RUN_STATUSES, RUN_TYPES, type HistoryEvent, type RunSummary, type RunView } from '@pawl/kernel';
import type { TextPiece } from '@pawl/protocol';
import { JOURNAL_FORMAT, type JournalDocument } from '@pawl/runtime';
import { z } from 'zod';
import { failure, object, pageOf, strings, time } from './parts.ts';
import { pause } from './pauses.ts';

export const runSummary = z.object({
  id: z.string(),
  type: z.enum(RUN_TYPES),
  ref: z.string().optional().describe('`name@version`. Absent when the ref did not resolve.'),
  status: z.enum(RUN_STATUSES),
  startedBy: z.string().optional(),
  conversationId: z.string().optional(),
  answeredBy: z
    .string()
    .optional()
    .describe("The run that took this one's message, and whose outcome it has."),
  context: z
    .record(z.string(), z.string())
    .optional()
    .describe("The tenant and the search keys that the run's context has, as text."),
  parentId: z.string().optional(),
  rootId: z.string().optional(),
  forkedFrom: z.object({ runId: z.string(), seq: z.int() }).optional(),
  createdAt: time,
  endedAt: time.optional(),
  usage: z.object({
    inputTokens: z.number(),
    outputTokens: z.number(),
    cost: z.number().optional().describe('Of the calls that had a price. Absent if none had.'),
    estimated: z
      .literal(true)
      .optional()
      .describe('A provider did not report some of the tokens, so they were estimated.'),
  }),
  error: failure.optional(),
  incident: failure
    .extend({ effectId: z.string(), attempts: z.int(), retryAt: time.optional() })
    .optional()
    .describe('A fault that has outlasted the quick retries.'),
  warnings: strings.optional(),
}) satisfies z.ZodType<RunSummary>;

export const run = runSummary.extend({
  output: object.optional().describe('There once the run has completed, and for a workflow that failed.'),
  waitingOn: z
    .object({
      tasks: strings,
      timers: z.array(z.object({ id: z.string(), dueAt: time })),
      children: strings,
      resources: strings,
      queues: strings,
      paused: pause.optional().describe('The pause that holds one of its calls.'),
    })
    .optional()
    .describe('There until the run ends.'),
}) satisfies z.ZodType<RunView>;

export const runEvent = z.object({
  seq: z.int().describe('Counts from 1, without gaps.'),
  type: z.string(),
  at: time,
  data: object,
}) satisfies z.ZodType<HistoryEvent>;

export const textPiece = z.object({
  effectId: z.string().describe('The model call.'),
  attempt: z.int().describe('Each attempt at the call writes a text of its own.'),
  offset: z.int().describe('How many UTF-16 code units of that text come before this piece.'),
  text: z.string(),
}) satisfies z.ZodType<TextPiece>;

export const journal = z.object({
  format: z.literal(JOURNAL_FORMAT),
  version: z.int(),
  runId: z.string(),
  entries: z.array(
    z.object({
      at: z.int().describe('Milliseconds since the epoch.'),
      snapshot: z
        .looseObject({ seq: z.int() })
        .optional()
        .describe('The run before this entry, after `seq` events.'),
      input: object.describe('What happened to the run.'),
      events: z.array(z.object({ type: z.string(), data: object })).describe('What was decided from it.'),
    }),
  ),
}) satisfies z.ZodType<JournalDocument>;

export const runPage = pageOf(runSummary);
export const runEventPage = pageOf(runEvent);

export const signalled = z.object({ runs: strings.describe('The runs that heard it.') });
