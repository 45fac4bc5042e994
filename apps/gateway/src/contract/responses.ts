import {
  RUN_STATUSES,
  RUN_TYPES,
  type Capability,
  type HistoryEvent,
  type Json,
  type JsonObject,
  type RunSummary,
  type RunView,
  type TaskView,
} from '@pawl/kernel';
import {
  JOURNAL_FORMAT,
  type DeadLetterSummary,
  type DeadLetterView,
  type JournalDocument,
  type Publication,
} from '@pawl/runtime';
import { z } from 'zod';

const json = z.unknown() as z.ZodType<Json>;
const object = z.looseObject({}) as z.ZodType<JsonObject>;
const strings = z.array(z.string());
const time = z.iso.datetime();

function pageOf(item: z.ZodType): z.ZodType {
  return z.object({ items: z.array(item), next: z.string().nullable().describe('Null on the last page.') });
}

export const failure = z.object({ code: z.string(), message: z.string(), reason: z.string().optional() });

export const runSummary = z.object({
  id: z.string(),
  type: z.enum(RUN_TYPES),
  ref: z.string().optional().describe('`name@version`. Absent when the ref did not resolve.'),
  status: z.enum(RUN_STATUSES),
  startedBy: z.string().optional(),
  conversationId: z.string().optional(),
  parentId: z.string().optional(),
  rootId: z.string().optional(),
  forkedFrom: z.object({ runId: z.string(), seq: z.int() }).optional(),
  createdAt: time,
  endedAt: time.optional(),
  usage: z.object({ inputTokens: z.number(), outputTokens: z.number() }),
  error: failure.optional(),
  incident: failure
    .extend({ effectId: z.string(), attempts: z.int(), retryAt: time.optional() })
    .optional()
    .describe('A fault that has outlasted the quick retries.'),
  warnings: strings.optional(),
}) satisfies z.ZodType<RunSummary>;

export const run = runSummary.extend({
  output: object.optional().describe('There once the run has completed.'),
  waitingOn: z
    .object({
      tasks: strings,
      timers: z.array(z.object({ id: z.string(), dueAt: time })),
      children: strings,
      resources: strings,
      queues: strings,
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

export const journal = z.object({
  format: z.literal(JOURNAL_FORMAT),
  version: z.int(),
  runId: z.string(),
  entries: z.array(
    z.object({
      at: z.int().describe('Milliseconds since the epoch.'),
      input: object.describe('What happened to the run.'),
      events: z.array(z.object({ type: z.string(), data: object })).describe('What was decided from it.'),
    }),
  ),
}) satisfies z.ZodType<JournalDocument>;

const anyTask = z.object({
  id: z.string(),
  runId: z.string(),
  rootId: z.string(),
  revision: z.int(),
  groups: strings,
  claimedBy: z.string().optional(),
  createdAt: time,
  expiresAt: time.optional(),
  context: object,
  approvals: z.array(z.object({ by: z.string() })),
});

export const approvalTask = anyTask.extend({
  kind: z.literal('approval'),
  mode: z.enum(['before', 'after']).describe('Whether the call waits for the decision, or has already run.'),
  call: z.object({ tool: z.string(), args: object, result: json.optional(), error: failure.optional() }),
  schema: object.describe("JSON Schema of the call's arguments."),
  payload: object.describe('What led to the call.'),
});

export const unknownOutcomeTask = anyTask.extend({
  kind: z.literal('unknown-outcome').describe('A call that must not repeat may or may not have run.'),
  call: z.object({ tool: z.string(), args: object }),
  schema: object.describe("JSON Schema of a reply's value."),
  payload: z.object({ effectId: z.string(), idempotencyKey: z.string(), reason: z.string() }),
});

export const task = z.discriminatedUnion('kind', [
  approvalTask,
  unknownOutcomeTask,
]) satisfies z.ZodType<TaskView>;

export const taskDecision = z.object({
  id: z.string(),
  runId: z.string(),
  verdict: z.enum(['approved', 'rejected', 'replied']),
});

export const publication = z.object({
  kind: z.enum(['agent']),
  ref: z.string(),
  version: z.int(),
  notices: strings.describe('What the author should know, though the definition is valid.'),
}) satisfies z.ZodType<Publication>;

export const capability = z.object({
  name: z.string(),
  description: z.string(),
  schema: object,
}) satisfies z.ZodType<Capability>;

export const deadLetterSummary = z.object({
  id: z.string(),
  at: time,
  source: z.string().describe('The queue or subject that the message came from.'),
  reason: z.string(),
  bytes: z.int().describe('The length of the message.'),
}) satisfies z.ZodType<DeadLetterSummary>;

export const deadLetter = deadLetterSummary.extend({
  body: z.string().meta({ description: 'The message as it came.', contentEncoding: 'base64' }),
}) satisfies z.ZodType<DeadLetterView>;

export const dropped = z.object({ id: z.string() });

export const problem = z.object({
  type: z.string(),
  title: z.string(),
  status: z.int(),
  code: z.string(),
  detail: z.string(),
});

export const runPage = pageOf(runSummary);
export const runEventPage = pageOf(runEvent);
export const taskPage = pageOf(task);
export const deadLetterPage = pageOf(deadLetterSummary);
export const capabilityPage = pageOf(capability);
