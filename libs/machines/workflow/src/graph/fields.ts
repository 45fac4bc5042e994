import { parseRef } from '@pawl/calls';
import { checkExpression, checkTemplate } from '@pawl/expressions';
import { isJsonObject, LIMITS, NAMESPACE, safeParse, type Json } from '@pawl/kernel';
import { z } from 'zod';
import { WRITE_MODES, type Graph } from './graph.ts';

// The schemas that several kinds of node share. A message continues a sentence that begins with the field's path.

const TEN_YEARS_MS = 315_360_000_000;

/** A node's id, an edge's label or a key of the board. */
export const name = z.string().min(1).max(128);
export const text = z.string().regex(/\S/, 'must not be empty.');
export const uri = text.max(LIMITS.uriChars).superRefine(checkTextTemplate);
export const group = text.max(256).superRefine(checkTextTemplate);
export const namespace = z
  .string()
  .regex(NAMESPACE, 'must be the name of a tool namespace or an MCP server.');
export const milliseconds = z.int().min(1).max(TEN_YEARS_MS);
export const pointer = z.string().regex(/^(\/|$)/, 'must be a JSON Pointer: empty, or starting with "/".');
export const reads = z.array(name).max(256).optional();
export const onError = z.enum(['fail_fast', 'continue']).optional();

export const agentRef = z
  .string()
  .refine((ref) => parseRef(ref), 'must be the name of an agent, or name@version.')
  .optional();

export const expression = z.string().superRefine((source, context) => {
  const problem = checkExpression(source);
  if (problem) context.addIssue({ code: 'custom', message: `is not valid CEL: ${problem}.` });
});

function checkTextTemplate(source: string, context: z.RefinementCtx): void {
  for (const { message } of checkTemplate(source))
    context.addIssue({ code: 'custom', message: `is not a valid template. ${message}` });
}

/** zod passes over a key named `__proto__`, so what it holds would go unchecked. */
export function named<T>(value: z.ZodType<T>): z.ZodType<Record<string, T>> {
  return z.preprocess(
    (record, context) => {
      if (isJsonObject(record) && Object.hasOwn(record, '__proto__')) {
        context.addIssue({ code: 'custom', path: ['__proto__'], message: 'is not a usable name.' });
      }
      return record;
    },
    z.record(name, value),
  );
}

const reference = z.strictObject({
  $from: name,
  pointer: pointer.optional(),
  default: z.unknown().optional(),
});

/** Any JSON, in which `{ "$from": … }` stands for a value of the board. */
export const template = z.unknown().superRefine(function visit(value, context, path: PropertyKey[] = []) {
  if (value === undefined) context.addIssue({ code: 'custom', message: 'is missing.' });
  if (typeof value !== 'object' || value === null) return;
  if (!Object.hasOwn(value, '$from')) {
    for (const [key, item] of Object.entries(value))
      visit(item, context, [...path, Array.isArray(value) ? Number(key) : key]);
  } else if (!safeParse(reference, value).success) {
    const message = 'must be a reference: "$from" with a key, and at most a JSON "pointer" and a "default".';
    context.addIssue({ code: 'custom', path, message });
  }
}) as z.ZodType<Json>;

/** It is checked by itself, after the graph that holds it. */
export const nestedGraph = z.looseObject({}).meta({ $ref: '#' }) as unknown as z.ZodType<Graph>;

export const writing = {
  writes: name.optional(),
  writes_mode: z.enum(WRITE_MODES).optional(),
  edges: named(name).optional(),
};

export const retry = z
  .strictObject({ max: z.int().min(0).max(5), backoff_ms: z.int().min(0).max(60_000).optional() })
  .optional();
