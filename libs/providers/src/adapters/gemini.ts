import { GoogleGenAI, type Content, type Part } from '@google/genai';
import type { FilePart, JsonObject, Message, Part as PromptPart, ToolCall, ToolResult } from '@pawl/kernel';
import { z } from 'zod';
import { PLACEHOLDER, type Post } from '../exchange.ts';
import { BOUNDED, CallFailure } from '../failure.ts';
import { partsAfterResults } from '../files/attach.ts';
import type { Dialect } from '../prompt.ts';
import { streaming } from '../streams/gemini.ts';
import type { Adapter } from './adapter.ts';
import { anyJson, label, parseBody, withoutNulls } from './body.ts';
import { callName, NO_SIGNATURE, pair, readCall, replayName } from './calls.ts';
import { checkStop, NO_STOP_REASON, type StopReasons } from './stop.ts';
import { tokens, usageOf } from './usage.ts';

interface Raw {
  readonly parts: Part[];
  readonly continuationToken?: string;
}

const REFUSALS = [
  ...['SAFETY', 'RECITATION', 'LANGUAGE', 'BLOCKLIST', 'PROHIBITED_CONTENT', 'SPII', 'ESCALATION'],
  ...['MODEL_ARMOR', 'PUP_LIMITED_DISABLED'],
  ...['IMAGE_SAFETY', 'IMAGE_PROHIBITED_CONTENT', 'IMAGE_RECITATION', 'IMAGE_OTHER'],
];
const STOP_REASONS: StopReasons = {
  STOP: null,
  // Not Google's, but what some compatible servers say for a turn with calls.
  FUNCTION_CALL: null,
  CONTINUATION: null,
  MAX_TOKENS: 'truncated',
  MALFORMED_FUNCTION_CALL: 'malformed',
  MALFORMED_RESPONSE: 'malformed',
  UNEXPECTED_TOOL_CALL: 'malformed',
  ...Object.fromEntries(REFUSALS.map((stop) => [stop, 'refused'] as const)),
};

const FUNCTION_NAME = /^[a-zA-Z_][\w.:-]{0,127}$/;

const FILE_TYPE = /^(image\/(png|jpeg|webp|heic|heif)|application\/pdf|(audio|video)\/.+)$/;
/** What a function response may hold, from Gemini 3 on. */
const RESULT_FILE_TYPE = /^(image\/(png|jpeg|webp)|application\/pdf)$/;

const dialect: Dialect = {
  propertyKey: /^[a-zA-Z_]\w{0,63}$/,
  output: { keywords: ['minimum', 'maximum', 'minItems', 'maxItems'], optionalProperties: Infinity },
  // Before Gemini 3, a request could have tools or an output schema, and not both.
  constrainsOutput: ({ target, tools }) => tools.length === 0 || isGemini3OrLater(target.model),
};

function isGemini3OrLater(model: string): boolean {
  return Number(/gemini-(\d+)/.exec(model)?.[1]) >= 3;
}

const Generation = z.object({
  responseId: label,
  modelVersion: label,
  promptFeedback: z.object({ blockReason: label }).optional(),
  candidates: z
    .array(z.object({ finishReason: label, continuationToken: label, content: anyJson }))
    .optional(),
});
const Parts = z.object({
  parts: z
    .array(
      z.looseObject({
        text: z.string().nullish(),
        functionCall: z.object({ id: label, name: callName, args: anyJson }).nullish(),
      }),
    )
    .nullish(),
});
/** Gemini leaves out a count that is zero. */
const Usage = z.object({
  usageMetadata: z.object({
    promptTokenCount: tokens,
    toolUsePromptTokenCount: tokens.default(0),
    candidatesTokenCount: tokens.default(0),
    thoughtsTokenCount: tokens.optional(),
    cachedContentTokenCount: tokens.optional(),
  }),
});

const client = new GoogleGenAI({
  apiKey: PLACEHOLDER.apiKey,
  vertexai: false,
  apiVersion: 'v1beta',
  httpOptions: { baseUrl: PLACEHOLDER.baseURL },
});

/** `generateContent`. `raw` is the turn's parts, and the token that resumes it if it is paused. */
export const adapter: Adapter = {
  dialect,
  streaming,
  takesType: (type) => FILE_TYPE.test(type),

  send({ target, system, tools, messages, outputSchema }, post) {
    const functionDeclarations = tools.map(({ name, description, schema }) => ({
      name,
      description,
      parametersJsonSchema: schema,
    }));
    const { contents, continuationToken } = render(messages, target.model);
    return client.models.generateContent({
      model: target.model,
      contents,
      config: {
        httpOptions: { fetch: fetchThrough(post) },
        automaticContinuation: false,
        continuationToken,
        maxOutputTokens: target.maxTokens,
        ...(system && { systemInstruction: { parts: [{ text: system }] } }),
        ...(tools.length > 0 && { tools: [{ functionDeclarations }] }),
        ...(outputSchema && { responseMimeType: 'application/json', responseJsonSchema: outputSchema }),
      },
    });
  },

  readUsage(body) {
    const usage = Usage.safeParse(body).data?.usageMetadata;
    if (!usage) return undefined;
    return usageOf(
      usage.promptTokenCount + usage.toolUsePromptTokenCount,
      usage.candidatesTokenCount + (usage.thoughtsTokenCount ?? 0),
      { cacheReadTokens: usage.cachedContentTokenCount, reasoningTokens: usage.thoughtsTokenCount },
    );
  },

  readTurn(body) {
    const { responseId, modelVersion, promptFeedback, candidates } = parseBody(Generation, body);
    if (promptFeedback?.blockReason) throw new CallFailure('refused', promptFeedback.blockReason);
    const candidate = candidates?.[0];
    if (!candidate) throw new CallFailure('empty', 'no candidates', BOUNDED);
    const { finishReason = NO_STOP_REASON, continuationToken, content } = candidate;
    checkStop(STOP_REASONS, finishReason);
    const paused = finishReason === 'CONTINUATION';
    if (paused && !continuationToken)
      throw new CallFailure('malformed', 'CONTINUATION without a token', BOUNDED);

    let text = '';
    const calls: ToolCall[] = [];
    const parts = (parseBody(Parts, content ?? {}).parts ?? []).flatMap((part) => {
      if (part.functionCall) {
        const { call, replay } = readCall(part.functionCall.name, part.functionCall.args);
        calls.push(call);
        return [
          withoutNulls({ ...part, functionCall: withoutNulls({ ...part.functionCall, args: replay }) }),
        ];
      }
      if (!part.thought) text += part.text ?? '';
      return part.text === '' && !part.thoughtSignature ? [] : [withoutNulls(part)];
    });
    const raw = { parts, ...(paused && { continuationToken }) };
    return { text, calls, paused, raw, finishReason, id: responseId, model: modelVersion };
  },

  rebuild: ({ text, calls }) => ({
    parts: [
      ...(text ? [{ text }] : []),
      ...calls.map((functionCall, position) => ({
        functionCall,
        ...(position === 0 && { thoughtSignature: NO_SIGNATURE }),
      })),
    ],
  }),
};

/** A paused turn is resumed by its token alone, and its pieces become one content once it is complete. */
function render(
  messages: readonly Message[],
  model: string,
): {
  contents: Content[];
  continuationToken: string | undefined;
} {
  const contents: Content[] = [];
  let pieces: Raw[] = [];
  for (const message of messages) {
    if (message.role === 'assistant') {
      pieces.push(message.response.raw as unknown as Raw);
      continue;
    }
    const turn = pieces.flatMap((piece) => piece.parts).map(withValidName);
    pieces = [];
    if (turn.length > 0) contents.push({ role: 'model', parts: turn });
    if (message.role === 'tool') contents.push(...renderResults(turn, message.results, model));
    else contents.push({ role: 'user', parts: message.parts?.map(renderPart) ?? [{ text: message.text }] });
  }
  return { contents, continuationToken: pieces.at(-1)?.continuationToken };
}

/** A signature may not cover the part once its name has changed, so the placeholder stands in for it. */
function withValidName(part: Part): Part {
  const { functionCall, thoughtSignature } = part;
  if (!functionCall || FUNCTION_NAME.test(functionCall.name ?? '')) return part;
  const name = replayName(functionCall.name ?? '').replace(/^[\d-]/, '_$&');
  return {
    ...part,
    functionCall: { ...functionCall, name },
    ...(thoughtSignature && { thoughtSignature: NO_SIGNATURE }),
  };
}

/** A result goes as one string: Gemini reads a `$ref` key inside an object as a reference, and refuses it. */
function renderResults(turn: Part[], results: readonly ToolResult[], model: string): Content[] {
  const calls = turn.flatMap((part) => part.functionCall ?? []);
  const fitsResult = ({ mediaType }: FilePart): boolean =>
    isGemini3OrLater(model) && RESULT_FILE_TYPE.test(mediaType);
  const answers = pair(calls, results).map(([{ id, name }, { content, files = [], isError }]) => {
    const parts = files.filter(fitsResult).map(renderFile);
    const response = isError ? { error: content } : { output: content };
    return { functionResponse: { id, name, response, ...(parts.length > 0 && { parts }) } };
  });
  const others = results.flatMap(({ files = [] }) => files).filter((file) => !fitsResult(file));
  return [answers, partsAfterResults(others).map(renderPart)]
    .filter((parts) => parts.length > 0)
    .map((parts) => ({ role: 'user', parts }));
}

function renderPart(part: PromptPart): Part {
  return part.type === 'text' ? { text: part.text } : renderFile(part);
}

function renderFile({ mediaType: mimeType, data }: FilePart): {
  inlineData: { mimeType: string; data: string };
} {
  return { inlineData: { mimeType, data } };
}

/** The SDK passes its URL and body as strings. It gets a body that is parsed already, which spares a web stream. */
function fetchThrough(post: Post): typeof fetch {
  return async (url, init) => {
    const path = (url as string).slice(PLACEHOLDER.baseURL.length);
    const json = await post({ path, body: JSON.parse(init?.body as string) as JsonObject });
    const response = new Response(null, { headers: { 'content-type': 'application/json' } });
    return Object.assign(response, { json: () => Promise.resolve(json) });
  };
}
