import { TASK_EVENTS, VERDICTS, type TaskEvent, type TaskView } from '@pawl/kernel';
import type { TaskDecision } from '@pawl/runtime';
import { z } from 'zod';
import { failure, json, object, pageOf, strings, time } from './parts.ts';

const facts = z.object({
  id: z.string(),
  runId: z.string(),
  rootId: z.string(),
  ref: z.string().optional().describe("The run's definition, as `name@version`."),
  startedBy: z.string().optional(),
  revision: z.int().describe('Counts from 1, and goes up with each edit of the call.'),
  groups: strings,
  claimedBy: z.string().optional(),
  claimedUntil: time.optional().describe('When the claim lapses, unless its holder claims again.'),
  createdAt: time,
  expiresAt: time.optional(),
  escalatesAt: time.optional(),
  approvalsRequired: z
    .int()
    .optional()
    .describe('So many people must approve, none of whom started the run.'),
});

const anyTask = facts.extend({
  context: object,
  approvals: z.array(z.object({ by: z.string(), comment: z.string().optional() })),
  abridged: z
    .literal(true)
    .optional()
    .describe('Set in a list that left out files or a large payload. Read the task by its id for all of it.'),
});

const toStarter = z
  .literal(true)
  .optional()
  .describe(
    "Set on an agent's question to its starter. Its payload is `{ title, options, agent }`, and a reply is text or a prompt's list of parts.",
  );

const reviewedCall = z.object({
  tool: z.string(),
  args: object,
  result: json.optional(),
  error: failure.optional(),
});

export const approvalTask = anyTask.extend({
  kind: z.literal('approval'),
  mode: z.enum(['before', 'after']).describe('Whether the call waits for the decision, or has already run.'),
  call: reviewedCall,
  calls: z
    .array(reviewedCall)
    .optional()
    .describe('When a review is about several calls: all of them. The last is `call`.'),
  schema: object.describe("JSON Schema of the call's arguments."),
  payload: object.describe('What led to the call.'),
});

export const unknownOutcomeTask = anyTask.extend({
  kind: z.literal('unknown-outcome').describe('A call that must not repeat may or may not have run.'),
  call: z.object({ tool: z.string(), args: object }),
  schema: object.describe("JSON Schema of a reply's value."),
  payload: z.object({ effectId: z.string(), idempotencyKey: z.string(), reason: z.string() }),
});

export const inputTask = anyTask.extend({
  kind: z.literal('input'),
  schema: object.describe("JSON Schema of a reply's value."),
  payload: json.describe('What the person is shown.'),
  toStarter,
});

export const task = z.discriminatedUnion('kind', [
  approvalTask,
  inputTask,
  unknownOutcomeTask,
]) satisfies z.ZodType<TaskView>;

export const taskDecision = z.object({
  id: z.string(),
  runId: z.string(),
  verdict: z.enum(VERDICTS),
}) satisfies z.ZodType<TaskDecision>;

export const taskEvent = z.object({
  id: z.string().describe('The same whenever this event is sent again.'),
  type: z.enum(TASK_EVENTS),
  seq: z.int().describe("Its place in the run's history."),
  at: time,
  task: facts.extend({
    kind: z.enum(['approval', 'input', 'unknown-outcome']),
    tool: z.string().optional(),
    toStarter,
  }),
  verdict: z.enum(VERDICTS).optional(),
  by: z.string().optional(),
  comment: z.string().optional(),
  formerGroups: strings.optional(),
}) satisfies z.ZodType<TaskEvent>;

export const taskPage = pageOf(task);
