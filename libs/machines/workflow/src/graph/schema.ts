import type { JsonObject } from '@pawl/kernel';
import { z } from 'zod';
import { KINDS } from '../nodes/index.ts';
import { name, named, namespace, text } from './fields.ts';
import { DIALECT } from './graph.ts';

const kinds = Object.values(KINDS).map(({ schema }) => schema) as unknown as [z.core.$ZodTypeDiscriminable];

/** One graph, without those that are nested in it. */
export const graphSchema = z.strictObject({
  $schema: z.string().optional(),
  dialect: z.int().min(1).max(DIALECT).optional(),
  start: name,
  nodes: named(z.discriminatedUnion('kind', kinds)),
  checkpoint: z
    .strictObject({
      server: namespace,
      key: text.max(1024),
      every: z.int().min(1).optional(),
      on_error: z.enum(['continue', 'halt']).optional(),
    })
    .optional(),
});

/** For editors. It cannot see what only `checkGraph` does, such as an edge that leads nowhere. */
export function graphJsonSchema(): JsonObject {
  return { title: 'Pawl workflow', ...(z.toJSONSchema(graphSchema) as unknown as JsonObject) };
}
