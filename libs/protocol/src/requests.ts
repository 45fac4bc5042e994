import {
  assertExactJson,
  CALLER_ID,
  copyAsJson,
  jsonSize,
  LIMITS,
  nestsDeeperThan,
  PawlError,
  PRIORITIES,
  RUN_TYPES,
  safeParse,
  WHEN_BUSY,
  type ForkRequest,
  type Json,
  type MessageRequest,
  type SignalRequest,
  type StartRequest,
} from '@pawl/kernel';
import { z } from 'zod';
import { promptSchema } from './prompt.ts';

export { promptSchema };

const LONGEST_NAME = 256;
const TEN_YEARS = 315_360_000;
const NOT_AN_OBJECT = 'must be an object';

const text = z
  .string({ error: ({ input }) => (input === undefined ? 'is required' : 'must be a string') })
  .regex(/\S/, 'must not be empty');
const name = text.max(LONGEST_NAME, `must have at most ${LONGEST_NAME} characters`);

const id = text.regex(CALLER_ID, 'must be 1 to 128 letters, digits, "_" or "-"').optional();
const object = z.looseObject({}, NOT_AN_OBJECT);
const count = z.int('must be a whole number').min(1, 'must be at least 1').optional();

const priority = z.enum(PRIORITIES, `must be one of ${PRIORITIES.join(', ')}`).optional();
const anyStart = { id, context: object.optional(), priority };
const noConversation = z.never('needs agent:run, because no other run keeps a memory').optional();
const agentInput = z.looseObject({ agentRef: name, prompt: promptSchema }, NOT_AN_OBJECT);

const workflowInput = z
  .strictObject(
    {
      workflowRef: name.optional(),
      workflow: object.optional(),
      board: object.optional(),
      maxSteps: count,
      maxTokens: count,
      deadlineSeconds: z
        .number('must be a number')
        .positive('must be more than 0')
        .max(TEN_YEARS, 'must be at most ten years')
        .optional(),
      resume: text.max(LIMITS.uriChars, 'is too long').optional(),
      resumeForce: z.boolean('must be true or false').optional(),
    },
    NOT_AN_OBJECT,
  )
  .refine(
    (input) => (input.workflowRef === undefined) !== (input.workflow === undefined),
    'needs either a workflowRef or a workflow',
  );

const processInput = z.strictObject(
  { processRef: name, processId: name.optional(), variables: object.optional() },
  NOT_AN_OBJECT,
);

export const startSchema = z.discriminatedUnion(
  'type',
  [
    z
      .strictObject({
        type: z.literal('agent:run'),
        input: agentInput,
        ...anyStart,
        conversationId: name.optional(),
        whenBusy: z.enum(WHEN_BUSY, `must be one of ${WHEN_BUSY.join(', ')}`).optional(),
      })
      .refine(
        ({ conversationId, whenBusy = 'queue' }) => conversationId !== undefined || whenBusy === 'queue',
        {
          path: ['whenBusy'],
          error: 'needs a conversationId',
        },
      ),
    z.strictObject({
      type: z.literal('ai:generate'),
      input: agentInput,
      ...anyStart,
      conversationId: noConversation,
    }),
    z.strictObject({
      type: z.literal('workflow:run'),
      input: workflowInput,
      ...anyStart,
      conversationId: noConversation,
    }),
    z.strictObject({
      type: z.literal('process:start'),
      input: processInput,
      ...anyStart,
      conversationId: noConversation,
    }),
    z.strictObject({
      type: z.literal('case:start'),
      input: z.strictObject({ caseRef: name, variables: object.optional() }, NOT_AN_OBJECT),
      ...anyStart,
      conversationId: noConversation,
    }),
  ],
  `must be one of ${RUN_TYPES.join(', ')}`,
);

const fitsSignal = (value: unknown = null): boolean =>
  jsonSize(value as Json, LIMITS.signalBytes) <= LIMITS.signalBytes;
const TOO_LARGE = `must be at most ${LIMITS.signalBytes} bytes as JSON`;

export const signalSchema = z.strictObject({
  uri: text.max(LIMITS.uriChars, `must have at most ${LIMITS.uriChars} characters`),
  value: z.unknown().refine(fitsSignal, TOO_LARGE).optional(),
  id: id.describe('A run hears the signals with one id once. Choose one if you may retry.'),
  runId: text.optional().describe('Only this run and its descendants hear it.'),
});

export const messageSchema = z.strictObject({
  name,
  correlationKey: z
    .union([name, z.number()], `must be a number, or text of 1 to ${LONGEST_NAME} characters`)
    .optional(),
  variables: object.refine(fitsSignal, TOO_LARGE).optional(),
  id: id.describe('A run takes the messages with one id once. Choose one if you may retry.'),
  runId: text.optional().describe('Only this run and its descendants get it.'),
});

export const forkSchema = z.strictObject({
  at: z.int('must be the seq of an event').min(1, 'must be at least 1'),
  id,
  ref: name.optional(),
  variables: z
    .looseObject(
      { agentRef: z.never('cannot be a variable; set ref').optional(), prompt: promptSchema.optional() },
      NOT_AN_OBJECT,
    )
    .optional(),
});

export function parseFork(body: unknown): ForkRequest {
  parseRequest(forkSchema, body);
  return copyAsJson(body as ForkRequest);
}

export function parseSignal(body: unknown): SignalRequest {
  parseRequest(signalSchema, body);
  return copyAsJson(body as SignalRequest);
}

export function parseMessage(body: unknown): MessageRequest {
  parseRequest(messageSchema, body);
  return copyAsJson(body as MessageRequest);
}

export function parseStart(body: unknown): StartRequest {
  parseRequest(startSchema, body);
  // The original, because zod's copy would lose an input named `__proto__`.
  return copyAsJson(body as StartRequest);
}

/** Checks a request, and throws `INVALID_INPUT` with the first thing that is wrong with it. */
export function parseRequest<T>(schema: z.ZodType<T>, body: unknown): T {
  if (nestsDeeperThan(body, LIMITS.nesting))
    throw invalidInput(`The request nests deeper than ${LIMITS.nesting} levels.`);
  assertExactJson(body);
  const result = safeParse(schema, body);
  if (result.success) return result.data;

  const [issue] = result.error.issues;
  const where = issue?.path.join('.') ?? '';
  if (issue?.code === 'unrecognized_keys') {
    const field = [...issue.path, issue.keys[0]?.slice(0, LONGEST_NAME)].join('.');
    throw invalidInput(`The request has an unknown field ${JSON.stringify(field)}.`);
  }
  throw invalidInput(where ? `${where} ${issue?.message ?? ''}.` : 'The request must be a JSON object.');
}

export function invalidInput(message: string): PawlError {
  return new PawlError('INVALID_INPUT', message);
}
