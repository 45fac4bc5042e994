import type { Json } from '@pawl/kernel';
import { z } from 'zod';
import { isReference } from '../board/template.ts';
import { expression, name, pointer, template } from './fields.ts';

/** In a wake condition, the key that holds what has come. It is the default there, and required elsewhere. */
export const CONTENT = 'content';

interface Subject {
  readonly key?: string;
  readonly pointer?: string;
}

export type Test = Subject &
  (
    | {
        readonly op: 'eq' | 'ne' | 'contains' | 'lt' | 'lte' | 'gt' | 'gte' | 'starts_with' | 'ends_with';
        readonly value: Json;
      }
    | { readonly op: 'in'; readonly values: readonly Json[] }
    | { readonly op: 'exists' }
    | { readonly op: 'len'; readonly min?: number; readonly max?: number }
  );

export type Predicate =
  | Test
  | { readonly op: 'all' | 'any'; readonly preds: readonly Predicate[] }
  | { readonly op: 'not'; readonly pred: Predicate }
  | { readonly op: 'cel'; readonly expr: string; readonly pointer?: string };

function schemaWith(key: z.ZodType<string | undefined>, celFields: object): z.ZodType<Predicate> {
  const subject = { key, pointer: pointer.optional() };
  const operand = (type: string): z.ZodType<Json> =>
    template.refine(
      (value) => typeof value === type || isReference(value),
      `must be a ${type} or a reference, or the predicate can never hold.`,
    );
  const bound = z.int().min(0).optional();
  const NEVER = 'must not be empty, or the predicate can never hold.';
  const schema: z.ZodType<Predicate> = z.lazy(() =>
    z.discriminatedUnion('op', [
      z.strictObject({ op: z.enum(['eq', 'ne', 'contains']), ...subject, value: template }),
      z.strictObject({ op: z.enum(['lt', 'lte', 'gt', 'gte']), ...subject, value: operand('number') }),
      z.strictObject({ op: z.enum(['starts_with', 'ends_with']), ...subject, value: operand('string') }),
      z.strictObject({ op: z.literal('in'), ...subject, values: z.array(template).min(1, NEVER) }),
      z.strictObject({ op: z.literal('exists'), ...subject }),
      z
        .strictObject({ op: z.literal('len'), ...subject, min: bound, max: bound })
        .refine(
          ({ min = 0, max = Infinity }) => min <= max,
          'has a min above its max, so it can never hold.',
        ),
      z.strictObject({ op: z.literal('all'), preds: z.array(schema) }),
      z.strictObject({ op: z.literal('any'), preds: z.array(schema).min(1, NEVER) }),
      z.strictObject({ op: z.literal('not'), pred: schema }),
      z.strictObject({ op: z.literal('cel'), expr: expression, ...celFields }),
    ]),
  );
  return schema;
}

export const predicate = schemaWith(name, {});
export const wakeCondition = schemaWith(name.optional(), { pointer: pointer.optional() });

export function countPredicates(all: readonly Predicate[]): number {
  const inside = (each: Predicate): readonly Predicate[] =>
    'preds' in each ? each.preds : each.op === 'not' ? [each.pred] : [];
  return all.reduce((count, each) => count + 1 + countPredicates(inside(each)), 0);
}
