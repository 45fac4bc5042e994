import { PROVIDERS, REASONING_EFFORTS, type JsonObject, type Fallback } from '@pawl/kernel';
import { headersSchema, mapping } from '@pawl/schema';
import { z } from 'zod';

const MAX_FALLBACKS = 8;
const MAX_FILE_TYPES = 1000;
const MIN_CONTEXT_TOKENS = 256;

/** What holds or replaces the messages, the tools, the model or the streaming, in any wire format. */
const OWN_REQUEST_FIELDS = [
  ...['messages', 'input', 'contents', 'prompt', 'system', 'instructions', 'system_instruction'],
  ...['previous_response_id', 'conversation', 'thread', 'cached_content', 'continuation_token'],
  ...['tools', 'functions', 'model', 'stream', 'stream_options', 'background'],
].map(plain);

const CREDENTIAL_HEADER = /(^|-)(authorization|api-?key|cookie)$/;

export const line = z
  .string()
  .trim()
  .min(1)
  .max(256)
  .regex(/^\P{Cc}*$/u, 'must be one line of text.');

const baseURL = z.string().refine((text) => {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  return (
    /^https?:\/\/[^\s?#]+(\?api-version=[\w.-]+)?$/i.test(text) && url?.username === '' && url.password === ''
  );
}, 'must be an http:// or https:// URL without a user, a password or a query other than api-version. Name the key with secretRef.');

/** The providers' keys start with `sk-` or `AIza`. One pasted here would be stored with every run. */
const secretRef = z
  .string()
  .regex(
    /^(?!sk-|AIza)\w[\w.-]{0,63}$/,
    'must be the name of a secret, never its value: up to 64 letters, digits, _, - and dots.',
  );

const providerOptions: z.ZodType<JsonObject> = z
  .record(z.string(), z.json())
  .superRefine((options, context) => {
    for (const key of Object.keys(options).filter((each) => OWN_REQUEST_FIELDS.includes(plain(each)))) {
      const message = 'cannot be set: Pawl writes the messages, the tools, the model and the streaming.';
      context.addIssue({ code: 'custom', path: [key], message });
    }
  });

/** Names come out in lower case, so that a spec's header replaces a default's and Pawl's own. */
const headers = headersSchema(secretRef, credentialProblem).transform((written) =>
  Object.fromEntries(Object.entries(written).map(([name, value]) => [name.toLowerCase(), value])),
);

/** The fields of a model that the configuration's `defaults` may also give. */
export const DEFAULTABLE_MODEL_FIELDS = {
  provider: z.enum(PROVIDERS).optional(),
  model: line.optional(),
  baseURL: baseURL.optional(),
  secretRef: secretRef.optional(),
  api: z.enum(['responses', 'chat']).optional(),
  maxTokens: z.int().min(0).optional(),
  temperature: z.number().min(0).max(2).optional(),
  reasoningEffort: z.enum(REASONING_EFFORTS).optional(),
  providerOptions: providerOptions.optional(),
  headers: headers.optional(),
};

/** What a spec says of its own model, and of each fallback. */
export const MODEL_FIELDS = {
  ...DEFAULTABLE_MODEL_FIELDS,
  maxTokensField: z.enum(['max_tokens', 'max_completion_tokens']).optional(),
  fileTypes: z
    .array(
      z.string().regex(/^[a-z]+\/([a-z0-9.+-]+|\*)$/, 'must be a media type, such as image/png or image/*.'),
    )
    .max(MAX_FILE_TYPES)
    .transform((types): readonly string[] => types)
    .optional(),
  contextTokens: z.int().min(MIN_CONTEXT_TOKENS).optional(),
};

const model = mapping(MODEL_FIELDS);
export type ModelFields = Partial<Fallback>;

export const fallbacks = z
  .array(model.refine((fields) => Object.keys(fields).length > 0, 'is empty. Name a model or an endpoint.'))
  .max(MAX_FALLBACKS);

function credentialProblem(name: string, value: unknown): string | undefined {
  return typeof value === 'string' && CREDENTIAL_HEADER.test(name)
    ? 'holds a credential, which would be stored with every run. Write { secretRef: NAME }.'
    : undefined;
}

/** Gemini takes both `systemInstruction` and `system_instruction`, and some servers ignore case. */
function plain(key: string): string {
  return key.toLowerCase().replaceAll('_', '');
}
