import {
  CALLER_ID,
  LIMITS,
  nestsDeeperThan,
  PawlError,
  RUN_TYPES,
  wellFormed,
  type ForkRequest,
  type StartRequest,
} from '@pawl/kernel';
import { z } from 'zod';

const LONGEST_NAME = 256;
const NOT_AN_OBJECT = 'must be an object';

const text = z
  .string({ error: ({ input }) => (input === undefined ? 'is required' : 'must be a string') })
  .regex(/\S/, 'must not be empty');
const name = text.max(LONGEST_NAME, `must have at most ${LONGEST_NAME} characters`);

export const startSchema = z
  .strictObject({
    type: z.enum(RUN_TYPES, `must be ${RUN_TYPES.join(' or ')}`),
    input: z.looseObject({ agentRef: name, prompt: text }, NOT_AN_OBJECT),
    id: text.regex(CALLER_ID, 'must be 1 to 128 letters, digits, "_" or "-"').optional(),
    context: z.looseObject({}, NOT_AN_OBJECT).optional(),
    conversationId: name.optional(),
  })
  .refine(({ type, conversationId }) => type !== 'ai:generate' || conversationId === undefined, {
    path: ['conversationId'],
    error: 'needs agent:run, because ai:generate keeps no memory',
  });

export const forkSchema = z.strictObject({
  at: z.int('must be the seq of an event').min(1, 'must be at least 1'),
  id: startSchema.shape.id,
  ref: name.optional(),
  variables: z
    .looseObject(
      { agentRef: z.never('cannot be a variable; set ref').optional(), prompt: text.optional() },
      NOT_AN_OBJECT,
    )
    .optional(),
});

export function parseFork(body: unknown): ForkRequest {
  parseRequest(forkSchema, body);
  return wellFormed(body as ForkRequest);
}

export function parseStart(body: unknown): StartRequest {
  parseRequest(startSchema, body);
  // The original, because zod's copy would lose an input named `__proto__`.
  return wellFormed(body as StartRequest);
}

/** Checks a request, and throws `INVALID_INPUT` with the first thing that is wrong with it. */
export function parseRequest<T>(schema: z.ZodType<T>, body: unknown): T {
  if (nestsDeeperThan(body, LIMITS.nesting))
    throw invalidInput(`The request nests deeper than ${LIMITS.nesting} levels.`);
  const result = schema.safeParse(body);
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
