import { PRIORITIES, WHEN_BUSY } from '@pawl/kernel';
import { z } from 'zod';
import type { Operation } from '../operation.ts';

const LONGEST_ID = 256;
const NOT_AN_OBJECT = 'must be an object';
const TRIGGERS = ['submit-message', 'regenerate-message'] as const;

const text = z.string({ error: ({ input }) => (input === undefined ? 'is required' : 'must be a string') });
const id = text
  .regex(/\S/, 'must not be empty')
  .max(LONGEST_ID, `must have at most ${LONGEST_ID} characters`);
const taken = z.never('cannot be set, because the path and the message give it').optional();

const message = z.looseObject(
  {
    id: id.describe('The same message sent again is the same run.'),
    role: text,
    parts: z
      .array(z.looseObject({ type: text }, NOT_AN_OBJECT), 'must be a list')
      .describe('Those of the types `text` and `file` count. A file has a base64 `data:` URL as its `url`.'),
  },
  NOT_AN_OBJECT,
);

export const chatRequest = z.strictObject({
  id: id.describe("The conversation's id."),
  messages: z
    .array(message, 'must be a list')
    .min(1, 'must end with the new message')
    .describe("Only the last is read, and it must be the user's."),
  trigger: z.enum(TRIGGERS, `must be one of ${TRIGGERS.join(', ')}`).optional(),
  messageId: text.nullish().describe('Set by a client that sends a message again, or has edited it.'),
  context: z.looseObject({}, NOT_AN_OBJECT).optional(),
  input: z
    .looseObject({ agentRef: taken, prompt: taken }, NOT_AN_OBJECT)
    .optional()
    .describe("Inputs for the agent's instruction."),
  whenBusy: z
    .enum(WHEN_BUSY, `must be one of ${WHEN_BUSY.join(', ')}`)
    .optional()
    .describe('`join` by default.'),
  priority: z.enum(PRIORITIES, `must be one of ${PRIORITIES.join(', ')}`).optional(),
});

export type ChatRequest = z.output<typeof chatRequest>;

const STREAM =
  "Each message's `data` is one chunk of the AI SDK's UI message stream, and the last is `[DONE]`.";

export const CHAT_OPERATIONS = {
  sendChatMessage: {
    method: 'post',
    path: '/v1/chat/{ref}',
    summary: "Send a chat's new message to an agent, and stream the response",
    roles: ['caller'],
    body: chatRequest,
    stream: STREAM,
    problems: [
      'DEFINITION_NOT_FOUND',
      'RUN_ID_CONFLICT',
      'CONVERSATION_CONFLICT',
      'AGENT_SPEC_ERROR',
      'EXPRESSION_ERROR',
      'BACKLOG_FULL',
      'STORE_FULL',
      'NOT_OFFERED',
    ],
  },
  resumeChat: {
    method: 'get',
    path: '/v1/chat/{ref}/{id}/stream',
    summary: "Stream a chat's unfinished responses again, from their beginning",
    roles: ['caller'],
    stream: STREAM,
    ends: true,
  },
} as const satisfies Record<string, Operation>;
