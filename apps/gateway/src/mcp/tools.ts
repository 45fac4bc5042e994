import {
  ProtocolError,
  ProtocolErrorCode,
  type CallToolRequest,
  type CallToolResult,
  type ListToolsResult,
  type ToolAnnotations,
} from '@modelcontextprotocol/server';
import { descriptorOf } from '@pawl/definitions';
import {
  own,
  PawlError,
  readTraceContext,
  WHEN_BUSY,
  type JsonObject,
  type Prompt,
  type WhenBusy,
} from '@pawl/kernel';
import { parseRequest, promptSchema } from '@pawl/protocol';
import { TasksApi } from '@pawl/runtime';
import { z } from 'zod';
import { hasRole, requireRole } from '../access/user.ts';
import { LONGEST_WAIT_SECONDS } from '../contract/requests.ts';
import { assertExactBody } from '../http/bodies.ts';
import { hasConversations, findOffer, listOffers, type Offer } from '../peer/offer.ts';
import type { Peer } from '../peer/peer.ts';
import { asAnswerer, questionTo, result, resultOf } from './results.ts';

type Call = CallToolRequest['params'];
type ListedTool = ListToolsResult['tools'][number];

interface Tool {
  readonly description: string;
  readonly input: z.ZodObject;
  readonly annotations?: ToolAnnotations;
  readonly run: (peer: Peer, call: Call) => Promise<CallToolResult>;
}

/** The official clients give up on a request after 60 seconds. */
const WAIT_SECONDS = 50;

const text = z.string({ error: ({ input }) => (input === undefined ? 'is required' : 'must be a string') });
const values = z.looseObject({}, 'must be an object').optional();
const id = text.describe('The id of the run.');
const waitSeconds = z
  .number('must be a number')
  .min(0, 'must not be negative')
  .max(LONGEST_WAIT_SECONDS, `must be at most ${LONGEST_WAIT_SECONDS}`)
  .default(WAIT_SECONDS)
  .describe('How long to wait for the result. The run goes on afterwards.');

const meta = z.object({
  _meta: z.object({ idempotencyKey: text.optional(), context: values }).optional(),
});

const getInput = z.strictObject({ id, waitSeconds });
const answerInput = z.strictObject({
  questionId: text.describe('The id of the question, from the result that asked it.'),
  answer: promptSchema.describe('Text, or a list of text and file parts.'),
  waitSeconds,
});
const cancelInput = z.strictObject({ id });

/** The tools that take a run which has been started. */
const RUN_TOOLS = {
  runs__get: {
    description: 'Waits for a run to end, and gives its result, or says what it still waits for.',
    input: getInput,
    annotations: { readOnlyHint: true },
    async run(peer, call) {
      const args = parseRequest(getInput, call.arguments ?? {});
      await peer.findReadable(args.id);
      const now = await peer.wait(
        args.id,
        args.waitSeconds,
        (each) => questionTo(peer.user, each) !== undefined,
      );
      return resultOf(peer.user, args.id, now);
    },
  },
  runs__answer: {
    description: 'Answers a question that a run has asked you, and waits for what the run does next.',
    input: answerInput,
    async run(peer, call) {
      requireRole(peer.user, ['caller']);
      const args = parseRequest(answerInput, call.arguments ?? {});
      const [tasks, answerer] = [new TasksApi(peer.core), asAnswerer(peer.user)];
      const { rootId } = await tasks.get(args.questionId, answerer);
      await tasks.decide(args.questionId, 'reply', { by: peer.user.name, value: args.answer }, answerer);
      return resultOnceIdle(peer, rootId, args.waitSeconds);
    },
  },
  runs__cancel: {
    description: 'Cancels a run, with everything that it has started.',
    input: cancelInput,
    annotations: { idempotentHint: true },
    async run(peer, call) {
      const run = await peer.cancel(
        await peer.findReadable(parseRequest(cancelInput, call.arguments ?? {}).id),
      );
      return result(`Run ${run.id} has ended: ${run.status}.`, run);
    },
  },
} satisfies Record<string, Tool>;

/** Only those that the peer may call. */
export async function listTools(peer: Peer): Promise<ListToolsResult> {
  if (!hasRole(peer.user, 'caller')) return { tools: [listingOf('runs__get', RUN_TOOLS.runs__get)] };
  const offered = (await listOffers(peer.core, peer.user)).map((offer) => ({
    name: `${offer.kind}__${offer.name}`,
    description: offer.describe(),
    inputSchema: argumentsOf(offer).inputSchema,
  }));
  return { tools: [...offered, ...Object.entries(RUN_TOOLS).map(([name, tool]) => listingOf(name, tool))] };
}

function listingOf(name: string, { description, input, annotations }: Tool): ListedTool {
  return { name, description, annotations, inputSchema: jsonSchemaOf(input) };
}

function jsonSchemaOf(input: z.ZodObject): ListedTool['inputSchema'] {
  return z.toJSONSchema(input, { io: 'input' }) as { type: 'object' };
}

/** A refusal is a result, so that the model which made the call reads it. An outage is not: the call may be repeated. */
export async function callTool(peer: Peer, call: Call): Promise<CallToolResult> {
  try {
    assertExactBody(peer.reply.request);
    return await (own<Tool>(RUN_TOOLS, call.name)?.run ?? startRun)(peer, call);
  } catch (error) {
    if (!(error instanceof PawlError) || error.code === 'UNAVAILABLE') throw error;
    if (error.code !== 'DEFINITION_NOT_FOUND') return result(error.message, { error: error.failure }, true);
    throw new ProtocolError(
      ProtocolErrorCode.InvalidParams,
      `There is no tool ${JSON.stringify(call.name)}.`,
    );
  }
}

async function startRun(peer: Peer, call: Call): Promise<CallToolResult> {
  const [, kind = '', ref = ''] = /^([a-z]+)__(.+)$/.exec(call.name) ?? [];
  const offer = await findOffer(peer.core, peer.user, { kind, ref });
  const { input, variables } = argumentsOf(offer);
  const args = parseRequest(input, call.arguments ?? {}) as Arguments;
  const { _meta } = parseRequest(meta, call);
  const { id: runId } = await peer.start(offer, {
    id: peer.runId('mcp', offer, _meta?.idempotencyKey),
    // As they came, because zod's copy would lose a key named `__proto__`.
    values: {
      ...(call.arguments?.[variables] as JsonObject),
      ...(hasConversations(offer) && { prompt: args.prompt }),
    },
    // No argument sets the context, since a model writes those.
    context: call._meta?.context,
    conversationId: args.conversationId,
    whenBusy: args.whenBusy,
    trace: readTraceContext(call._meta),
  });
  return resultOnceIdle(peer, runId, args.waitSeconds);
}

/** Once the run has ended or waits for a person, or the time is up. */
async function resultOnceIdle(peer: Peer, runId: string, seconds: number): Promise<CallToolResult> {
  return resultOf(peer.user, runId, await peer.wait(runId, seconds, ({ tasks }) => tasks.length > 0));
}

interface ArgumentSchema {
  readonly input: z.ZodType;
  readonly inputSchema: ListedTool['inputSchema'];
  /** The argument that holds the values which the run begins with. */
  readonly variables: string;
}

/** Making a schema is slow, and all definitions of one type take the same arguments. */
const argumentsByType = new Map<Offer['type'], ArgumentSchema>();

function argumentsOf(offer: Offer): ArgumentSchema {
  const known = argumentsByType.get(offer.type);
  if (known) return known;
  const { variables = 'inputs' } = descriptorOf(offer.type).inputKeys;
  const conversation = {
    prompt: promptSchema.describe('What the agent is asked: text, or a list of text and file parts.'),
    conversationId: text.optional().describe('Calls that share it continue one conversation.'),
    whenBusy: z
      .enum(WHEN_BUSY, `must be one of ${WHEN_BUSY.join(', ')}`)
      .optional()
      .describe(
        'If a run of the conversation is in progress: wait for it (queue), end it (interrupt), give it the prompt (join), or only take its result (skip).',
      ),
  };
  const input = z.strictObject({
    ...(hasConversations(offer) ? conversation : {}),
    [variables]: values.describe('The values that the run begins with.'),
    waitSeconds,
  });
  const made = { input, inputSchema: jsonSchemaOf(input), variables };
  argumentsByType.set(offer.type, made);
  return made;
}

interface Arguments {
  readonly prompt?: Prompt;
  readonly conversationId?: string;
  readonly whenBusy?: WhenBusy;
  readonly waitSeconds: number;
}
