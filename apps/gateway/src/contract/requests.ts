import type {
  ApprovalOptions,
  DecisionOptions,
  DefinitionFile,
  PauseRequest,
  Reassignment,
  Reply,
} from '@pawl/client';
import { LIMITS, RUN_STATUSES, type Json, type JsonObject } from '@pawl/kernel';
import { z } from 'zod';
import { contextFilter } from './context-filter.ts';
import { skillFiles } from './skill-files.ts';

export const LONGEST_WAIT_SECONDS = 120;
const LARGEST_PAGE = 1000;
const LONGEST_PATH = 4096;
const LONGEST_GROUP = 256;
const MOST_GROUPS = 100;

/** Every message continues a sentence that begins with the field's name. */
const text = z.string({ error: ({ input }) => (input === undefined ? 'is required' : 'must be a string') });
const word = z.string('must be given once').min(1, 'must not be empty');
const TIME = 'must be an ISO 8601 date or time, such as 2030-01-31 or 2030-01-31T09:00:00Z';
const time = z.union([z.iso.datetime({ offset: true, error: TIME }), z.iso.date(TIME)], TIME);

function upTo(length: number): z.ZodString {
  return text.max(length, `must have at most ${length} characters`);
}

/** A number as a query string or a header writes it. */
function numeral(schema: z.ZodNumber): z.ZodType<number> {
  const isDecimal = (value: unknown): boolean => typeof value === 'string' && /^\d+(\.\d+)?$/.test(value);
  return z.preprocess((value) => (isDecimal(value) ? Number(value) : value), schema);
}

const seq = numeral(z.int("must be an event's seq, or 0").min(0));
const limit = numeral(z.int(`must be a whole number from 1 to ${LARGEST_PAGE}`).min(1).max(LARGEST_PAGE));
const paging = {
  limit: limit.default(50),
  cursor: word.optional().describe('The `next` of the page before.'),
};

const period = {
  since: time.optional().describe('Created at or after this time.'),
  until: time.optional().describe('Created before this time.'),
};

export const nothing = z.strictObject({});

export const pageQuery = z.strictObject(paging);

export const waitQuery = z.strictObject({
  wait: numeral(z.number('must be a number of seconds, such as 30').min(0))
    .default(0)
    .describe(`Seconds to wait for the run's end. More than ${LONGEST_WAIT_SECONDS} counts as that many.`),
});

export const runsQuery = z.strictObject({
  status: z.enum(RUN_STATUSES, `must be one of ${RUN_STATUSES.join(', ')}`).optional(),
  ref: word.optional().describe('`name` for any version, or `name@3`.'),
  code: word.optional().describe("The code of the run's error, or of its incident."),
  incident: z
    .preprocess((value) => value === 'true' || value, z.literal(true, 'must be true, or left out'))
    .optional()
    .describe('Only runs that show an incident.'),
  conversationId: word.optional(),
  startedBy: word.optional(),
  context: contextFilter.optional(),
  ...period,
  ...paging,
});

export const eventsQuery = z.strictObject({
  after: seq.default(0).describe('Leaves out the events up to this `seq`.'),
  limit: limit.optional().describe('For the list only, whose `next` is then the `after` of the next page.'),
});

export const eventsHeaders = z.object({
  'last-event-id': seq.optional().describe('Where a stream resumes. It overrides `after`.'),
});

export const tasksQuery = z.strictObject({
  runId: word.optional().describe('Finds the tasks of this run and of its descendants.'),
  group: word.optional(),
  ...period,
  ...paging,
});

export const definitionFile = z.strictObject({
  file: upTo(LONGEST_PATH).describe("Its name tells the definition's kind."),
  source: text,
  files: skillFiles.optional(),
  stage: z.boolean().optional().describe('Stores the version without making it current.'),
}) satisfies z.ZodType<DefinitionFile>;

const comment = upTo(LIMITS.errorChars).optional();

export const pauseRequest = z.strictObject({
  target: upTo(LIMITS.uriChars).describe(
    '`agent:NAME`, `provider:NAME`, `run:ID`, a namespace, or `namespace:operation`.',
  ),
  reason: comment,
}) satisfies z.ZodType<PauseRequest>;

export const reassignment = z.strictObject({
  groups: z
    .array(upTo(LONGEST_GROUP).regex(/\S/, 'must not be blank'), 'must be a list of groups')
    .min(1, 'must name at least one group')
    .max(MOST_GROUPS, `must name at most ${MOST_GROUPS} groups`),
  comment,
}) satisfies z.ZodType<Reassignment>;

export const rejection = z.strictObject({
  comment,
  revision: z
    .int("must be a task's revision, which is a whole number")
    .optional()
    .describe(
      'The decision is refused unless the task is at this revision. It is needed once the call was edited.',
    ),
}) satisfies z.ZodType<DecisionOptions>;

export const reply = rejection.extend({
  value: (z.unknown().nonoptional('is required, though it may be null') as z.ZodType<Json>).describe(
    "The answer, or the result of the call. It must fit the task's schema.",
  ),
}) satisfies z.ZodType<Reply>;

export const approval = rejection.extend({
  args: (z.looseObject({}, 'must be a JSON object') as z.ZodType<JsonObject>)
    .optional()
    .describe(
      "In `before` mode, the arguments that the call is to have instead. They must fit the task's schema.",
    ),
}) satisfies z.ZodType<ApprovalOptions>;

/** The times of a query, in milliseconds since the epoch. */
export function periodOf({
  since,
  until,
}: {
  since?: string;
  until?: string;
}): Record<'since' | 'until', number | undefined> {
  const timeOf = (iso?: string): number | undefined => (iso === undefined ? undefined : Date.parse(iso));
  return { since: timeOf(since), until: timeOf(until) };
}
