import { evaluate } from '@pawl/expressions';
import { wellFormed } from '@pawl/kernel';
import { z } from 'zod';
import { resolve } from '../board/template.ts';
import { expression, name, template, writing } from '../graph/fields.ts';
import { nodeKind } from './kind.ts';

/** Writes a template's or an expression's value. */
export const assign = nodeKind({
  schema: z
    .strictObject({
      kind: z.literal('assign'),
      value: template.optional(),
      expr: expression.optional(),
      ...writing,
      writes: name,
    })
    .refine(
      ({ value, expr }) => (value === undefined) !== (expr === undefined),
      'must have either a "value" or an "expr".',
    ),
  labels: ['ok', 'error'],

  enter(visit) {
    const {
      node: { value = null, expr },
      board,
      meter,
    } = visit;
    visit.succeed(expr === undefined ? resolve(value, board) : wellFormed(evaluate(expr, board, meter)));
  },
});
