import { parseRef, REF } from '@pawl/calls';
import { checkExpression, checkTemplate } from '@pawl/expressions';
import { NAMESPACE, type JsonObject } from '@pawl/kernel';
import { checkSchema, mapping } from '@pawl/schema';
import { z } from 'zod';
import { DEFAULTABLE_MODEL_FIELDS, fallbacks, line, MODEL_FIELDS } from './model-fields.ts';

/** Ten years. */
const MAX_SECONDS = 315_360_000;
const MAX_DEPTH = 16;
const MAX_LIST = 1000;
const MAX_APPROVALS = 100;

const seconds = z.number().min(0).max(MAX_SECONDS);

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

const LIMIT_FIELDS = {
  maxIterations: z.int().min(1).optional(),
  maxTotalTokens: z.int().min(0).optional(),
  maxCost: z.number().min(0).max(1e12).optional(),
  deadlineSeconds: seconds.optional(),
  approvalMode: z.enum(['before', 'after']).optional(),
};

/** The fields that the configuration's `defaults` may also give. */
export const DEFAULTABLE = { ...DEFAULTABLE_MODEL_FIELDS, fallbacks: fallbacks.optional(), ...LIMIT_FIELDS };

const FIELDS = {
  name: z
    .string()
    .regex(REF, 'must be up to 64 letters, digits, - and _, starting with a letter or a digit.'),
  description: z.string().trim().optional(),
  mode: z.enum(['static', 'case'], 'must be static or case, or left out.').optional(),
  discretionaryItems: z.boolean().optional(),
  ...MODEL_FIELDS,
  fallbacks: fallbacks.optional(),
  ...LIMIT_FIELDS,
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
