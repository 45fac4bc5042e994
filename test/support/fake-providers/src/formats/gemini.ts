import type { JsonObject } from '@pawl/kernel';
import { z } from 'zod';
import { checkedFile, seenContent } from '../file-rules.ts';
import { demand, jsonObject, parse, sign, type Format } from '../format.ts';
import { checkOutputSchema, checkTools } from '../schema-rules.ts';
import type { SeenFile, SeenMessage, SeenResult } from '../script.ts';

const NAME = /^[a-zA-Z_][\w.:-]{0,127}$/;
const CALL = { id: z.string().optional(), name: z.string().regex(NAME) };

function inlineData(types: RegExp): z.ZodType<SeenFile> {
  return z
    .strictObject({ mimeType: z.string().regex(types, 'Unsupported MIME type'), data: z.string() })
    .transform(({ mimeType, data }) => checkedFile(mimeType, data));
}

const ResultFile = z.strictObject({
  inlineData: inlineData(/^(image\/(png|jpeg|webp)|application\/pdf|text\/plain)$/),
});
const Part = z.strictObject({
  text: z.string().min(1).optional(),
  thought: z.boolean().optional(),
  thoughtSignature: z.string().optional(),
  functionCall: z.strictObject({ ...CALL, args: jsonObject }).optional(),
  functionResponse: z
    .strictObject({ ...CALL, response: jsonObject, parts: z.array(ResultFile).min(1).optional() })
    .optional(),
  inlineData: inlineData(
    /^(image\/(png|jpeg|webp|heic|heif)|application\/pdf|(text|audio|video)\/[\w.+-]+)$/,
  ).optional(),
});
const Content = z.strictObject({ role: z.enum(['user', 'model']).optional(), parts: z.array(Part).min(1) });
const Declaration = z.strictObject({
  name: z.string(),
  description: z.string().default(''),
  parametersJsonSchema: jsonObject,
});
const Request = z.strictObject({
  contents: z.array(Content).min(1),
  systemInstruction: Content.optional(),
  tools: z.array(z.strictObject({ functionDeclarations: z.array(Declaration).min(1) })).default([]),
  generationConfig: z
    .strictObject({
      temperature: z.number().min(0).max(2).optional(),
      thinkingConfig: z
        .union([z.strictObject({ thinkingLevel: z.string() }), z.strictObject({ thinkingBudget: z.int() })])
        .optional(),
      maxOutputTokens: z.int().positive().optional(),
      responseMimeType: z.literal('application/json').optional(),
      responseJsonSchema: jsonObject.optional(),
    })
    .default({}),
  continuationToken: z.string().optional(),
});
type Part = z.infer<typeof Part>;
type Content = z.infer<typeof Content>;

const TOOL_RULES = { name: NAME, propertyKey: /^[a-zA-Z_]\w{0,63}$/, notAtRoot: [] };
const INVALID_KEY = 'API key not valid';

/** What Gemini takes in place of a signature, on a call that it did not write. */
export const PLACEHOLDERS = ['skip_thought_signature_validator', 'context_engineering_is_the_way_to_go'];

export const gemini: Format = {
  name: 'gemini',
  path: /^\/v1beta\/models\/[^/]+:(generate|streamGenerate)Content$/,
  keyOf: (headers) => headers['x-goog-api-key']?.toString(),
  denial: [400, INVALID_KEY],
  stops: { text: 'STOP', calls: 'STOP', truncated: 'MAX_TOKENS', refused: 'SAFETY', paused: 'CONTINUATION' },

  read({ url, body }) {
    const model = /models\/(.+):\w+Content/.exec(url)?.[1] ?? '';
    const { contents, systemInstruction, generationConfig, continuationToken, ...request } = parse(
      Request,
      body,
    );
    const {
      maxOutputTokens: maxTokens,
      responseMimeType,
      responseJsonSchema: outputSchema,
    } = generationConfig;
    const tools = request.tools
      .flatMap((tool) => tool.functionDeclarations)
      .map(({ parametersJsonSchema, ...tool }) => ({ ...tool, schema: parametersJsonSchema }));

    checkTools(tools, TOOL_RULES);
    checkOutputSchema(outputSchema, { unsupported: ['pattern', 'const', 'allOf'] });
    demand(!outputSchema || responseMimeType, 'responseJsonSchema needs responseMimeType');
    demand(
      !outputSchema || tools.length === 0 || isModern(model),
      'This model takes no output schema with tools',
    );
    demand(contents.at(-1)?.role !== 'model', 'The last content must be from the user');
    demand(
      continuationToken === undefined || continuationToken === sign(body.contents),
      'The continuation token belongs to other contents',
    );
    const messages = contents.map((content, position) =>
      content.role === 'model' ? readTurn(content, model) : readUser(content, contents[position - 1], model),
    );
    return {
      model,
      system: textOf(systemInstruction?.parts ?? []),
      tools,
      messages,
      maxTokens,
      outputSchema,
    };
  },

  write({ serial, text, calls, reasoning, usage, stop }, { model, body }) {
    const parts: JsonObject[] = [
      ...(text ? [{ text }] : []),
      ...calls.map(({ id, name, args }) => ({ functionCall: { id, name, args } })),
    ];
    const bearer = parts.find((part) => part.functionCall) ?? parts[0];
    if (bearer && (reasoning !== undefined || isModern(model))) bearer.thoughtSignature = signatureOf(bearer);
    if (reasoning) parts.unshift({ text: reasoning, thought: true });
    const candidate = {
      content: parts.length > 0 ? { role: 'model', parts } : undefined,
      finishReason: stop,
      continuationToken: stop === 'CONTINUATION' ? sign(body.contents) : undefined,
    };
    return {
      responseId: `response-${serial}`,
      modelVersion: model,
      candidates: [candidate],
      usageMetadata: usage && {
        promptTokenCount: usage.inputTokens,
        candidatesTokenCount: usage.outputTokens,
      },
    };
  },

  error: (code, message) => ({
    error: { code, message, details: message === INVALID_KEY ? [{ reason: 'API_KEY_INVALID' }] : [] },
  }),
};

export function isModern(model: string): boolean {
  return /^gemini-([3-9]|\d\d)/.test(model);
}

/** Binds a signature to its part, and not to the arguments, which a client replaces when they are broken. */
function signatureOf({ text, functionCall }: Part): string {
  return sign(text?.toWellFormed(), functionCall?.name, functionCall?.id);
}

function textOf(parts: Part[]): string {
  return parts.map((part) => (part.thought ? '' : (part.text ?? ''))).join('');
}

function readTurn({ parts }: Content, model: string): SeenMessage {
  const signed = parts.filter(
    ({ functionCall, thoughtSignature }) =>
      thoughtSignature !== undefined && !(functionCall && PLACEHOLDERS.includes(thoughtSignature)),
  );
  const callParts = parts.filter((part) => part.functionCall);
  demand(
    signed.every((part) => part.thoughtSignature === signatureOf(part)),
    'Invalid signature: a thoughtSignature was changed or moved',
  );
  demand(
    !isModern(model) || callParts.length === 0 || callParts[0]?.thoughtSignature,
    'A function call is missing its thoughtSignature',
  );
  const calls = parts
    .flatMap((part) => part.functionCall ?? [])
    .map(({ id, name, args }) => ({ id, name, args }));
  return { role: 'assistant', text: textOf(parts), calls, reasoned: signed.length > 0 };
}

function readUser({ parts }: Content, before: Content | undefined, model: string): SeenMessage {
  const calls = before?.parts.flatMap((part) => part.functionCall ?? []) ?? [];
  const results = parts
    .flatMap((part) => part.functionResponse ?? [])
    .map(({ id, name, response, parts: files }, position): SeenResult => {
      demand(name === calls[position]?.name, 'A result has no matching call');
      demand(!JSON.stringify(response).includes('"$ref":'), 'A function response holds a $ref key');
      demand(!files || isModern(model), 'This model takes no files in a function response');
      const value = response.error ?? response.output;
      return {
        id,
        content: typeof value === 'string' ? value : JSON.stringify(value),
        ...(files && { files: files.map((file) => file.inlineData) }),
        isError: 'error' in response,
      };
    });
  if (results.length === 0)
    return { role: 'user', ...seenContent(parts.map((part) => part.inlineData ?? part.text ?? '')) };
  demand(results.length === parts.length, 'A turn of function responses may hold nothing else');
  return { role: 'tool', results };
}
