import { DEFINITION_KINDS } from '@pawl/definitions';
import type { Capability } from '@pawl/kernel';
import type { DefinitionSummary, DefinitionView, Publication } from '@pawl/runtime';
import { z } from 'zod';
import { object, pageOf, strings, time } from './parts.ts';

const kind = z.enum(DEFINITION_KINDS);

export const definitionSummary = z.object({
  kind,
  ref: z.string(),
  current: z.int().describe('The version that new runs get. It is 0 while there are only drafts.'),
  versions: z.array(
    z.object({
      version: z.int(),
      publishedAt: time,
      publishedBy: z.string().optional(),
      staged: z.literal(true).optional().describe('Set on a draft, which has never been current.'),
    }),
  ),
}) satisfies z.ZodType<DefinitionSummary>;

export const definition = definitionSummary.extend({
  version: z.int(),
  source: z.string(),
  files: z
    .array(
      z.object({
        path: z.string(),
        bytes: z.int(),
        mediaType: z.string().optional().describe('Absent for text.'),
      }),
    )
    .optional()
    .describe("A skill's other files, by path. Absent if it has none."),
}) satisfies z.ZodType<DefinitionView>;

export const publication = z.object({
  kind,
  ref: z.string(),
  version: z.int(),
  notices: strings.describe('What the author should know, though the definition is valid.'),
}) satisfies z.ZodType<Publication>;

export const capability = z.object({
  name: z.string(),
  description: z.string(),
  schema: object,
  readOnly: z.literal(true).optional().describe('Set if its calls change nothing.'),
  checksOwnFormats: z
    .literal(true)
    .optional()
    .describe("Set if only its server checks the schema's formats."),
  instructions: z
    .string()
    .optional()
    .describe("On the first tool of an MCP server: that server's instructions."),
}) satisfies z.ZodType<Capability>;

export const definitionPage = pageOf(definitionSummary);
export const capabilityPage = pageOf(capability).extend({
  surfaces: z.object({ workflow: z.object({ dialect: z.int() }) }),
});
