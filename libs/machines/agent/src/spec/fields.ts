import { parseRef, REF } from '@pawl/calls';
import { checkExpression, checkTemplate } from '@pawl/expressions';
import { NAMESPACE, PROVIDERS, type JsonObject } from '@pawl/kernel';
import { checkSchema, mapping } from '@pawl/schema';
import { z } from 'zod';

/** Ten years. */
const MAX_SECONDS = 315_360_000;
const MAX_DEPTH = 16;
const MAX_LIST = 1000;
const MAX_APPROVALS = 100;
const MIN_CONTEXT_TOKENS = 256;

const seconds = z.number().min(0).max(MAX_SECONDS);
const line = z
  .string()
  .trim()
  .min(1)
  .max(256)
  .regex(/^\P{Cc}*$/u, 'must be one line of text.');

const group = line.superRefine((template, context) => {
  for (const { message } of checkTemplate(template)) context.addIssue(`is not a usable template: ${message}`);
});

function listOf(item: z.ZodType<string>): z.ZodDefault<z.ZodType<string[]>> {
  return z
    .array(item)
    .max(MAX_LIST)
    .transform((items) => [...new Set(items)])
    .default([]);
}

const tools = listOf(
  z.string().refine((entry) => {
    const [namespace = '', ...operation] = entry.split(':');
    return (
      NAMESPACE.test(namespace) && (operation.length === 0 || /^[^\s\p{C}*,]+$/u.test(operation.join(':')))
    );
  }, 'must be one namespace, such as http, or one tool, such as http:request. There are no wildcards.'),
);

const agentRef = z
  .string()
  .refine((ref) => parseRef(ref) !== undefined, "must be an agent's name, or name@version.");

const skillRef = z
  .string()
  .refine((ref) => parseRef(ref) !== undefined, "must be a skill's name, or name@version.");

const subAgent = agentRef.refine(
  (ref) => parseRef(ref)?.name !== 'run',
  'cannot be "run": agent:run is a tool already. Rename that agent.',
);

const baseURL = z.string().refine((text) => {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  return /^https?:\/\/[^\s?#]+$/i.test(text) && url?.username === '' && url.password === '';
}, 'must be an http:// or https:// URL without a user, a password or a query. Name the key with secretRef.');

/** The providers' keys start with `sk-` or `AIza`. One pasted here would be stored with every run. */
const secretRef = z
  .string()
  .regex(
    /^(?!sk-|AIza)\w[\w.-]{0,63}$/,
    'must be the name of a secret, never its value: up to 64 letters, digits, _, - and dots.',
  );

const outputSchema = z
  .custom<JsonObject>(
    (value) => typeof value === 'object' && !Array.isArray(value),
    'must be a JSON Schema mapping.',
  )
  .superRefine((schema, context) => {
    const reason = checkSchema(schema);
    if (reason !== undefined) context.addIssue(`is not a usable JSON Schema: ${reason}`);
  });

/** Bare CEL, or one `${…}` as expressions are written everywhere else. */
const condition = z
  .string()
  .trim()
  .transform((text) => /^\$\{(.*)\}$/s.exec(text)?.[1] ?? text)
  .superRefine((source, context) => {
    const reason = checkExpression(source, ['tool', 'args', 'context']);
    if (reason !== undefined) context.addIssue(`is not a usable CEL condition: ${reason}.`);
  });

/** The fields that the configuration's `defaults` may also give. */
export const DEFAULTABLE = {
  provider: z.enum(PROVIDERS).optional(),
  model: line.optional(),
  baseURL: baseURL.optional(),
  secretRef: secretRef.optional(),
  api: z.enum(['responses', 'chat']).optional(),
  maxTokens: z.int().min(0).optional(),
  maxIterations: z.int().min(1).optional(),
  maxTotalTokens: z.int().min(0).optional(),
  maxCost: z.number().min(0).max(1e12).optional(),
  deadlineSeconds: seconds.optional(),
  approvalMode: z.enum(['before', 'after']).optional(),
};

const FIELDS = {
  name: z
    .string()
    .regex(REF, 'must be up to 64 letters, digits, - and _, starting with a letter or a digit.'),
  description: z.string().trim().optional(),
  mode: z.enum(['static', 'case'], 'must be static or case, or left out.').optional(),
  discretionaryItems: z.boolean().optional(),
  ...DEFAULTABLE,
  maxTokensField: z.enum(['max_tokens', 'max_completion_tokens']).optional(),
  fileTypes: z
    .array(
      z.string().regex(/^[a-z]+\/([a-z0-9.+-]+|\*)$/, 'must be a media type, such as image/png or image/*.'),
    )
    .max(MAX_LIST)
    .optional(),
  instruction: z.string().optional(),
  allowedToolNamespaces: tools,
  approvalNamespaces: tools,
  approvalWhen: condition.optional(),
  approvers: listOf(group),
  approvalsRequired: z.int().min(1).max(MAX_APPROVALS).optional(),
  approvalTimeoutSeconds: seconds.default(0),
  escalateAfterSeconds: seconds.positive().optional(),
  escalateTo: z.preprocess((value) => (typeof value === 'string' ? [value] : value), listOf(group)),
  outputKey: z
    .string()
    .regex(
      /^(?!__proto__$)[\p{L}_][\p{L}\p{N}_-]{0,63}$/u,
      'must be a name such as answer, and not __proto__.',
    )
    .optional(),
  outputSchema: outputSchema.optional(),
  subAgents: listOf(subAgent),
  maxDepth: z.int().min(0).max(MAX_DEPTH).default(0),
  propagateToolErrors: tools,
  parallelToolCalls: z.boolean().default(false),
  contextTokens: z.int().min(MIN_CONTEXT_TOKENS).optional(),
  skills: listOf(skillRef),
  askUser: z.boolean().optional(),
  onReject: z.enum(['fail', 'continue'], 'must be fail or continue.').optional(),
  // Accepted and not used: every turn is recorded, and the rest are Agent Skills keys.
  auditTurns: z.boolean().optional(),
  license: z.unknown().optional(),
  compatibility: z.unknown().optional(),
  metadata: z.unknown().optional(),
  'allowed-tools': z.unknown().optional(),
};

export const FIELD_NAMES = Object.keys(FIELDS);
export const fieldsSchema = mapping(FIELDS);

/** The frontmatter as its author wrote it, before the configuration's defaults. */
export type Fields = z.output<typeof fieldsSchema>;
