import { specDefaultsSchema } from '@pawl/agent';
import { parseRef } from '@pawl/calls';
import { PawlError } from '@pawl/kernel';
import { formatProblem, mapping, readYaml, withPasteTraces } from '@pawl/schema';
import { z } from 'zod';
import { authSchema } from './auth.ts';
import { corsSchema } from './cors.ts';
import { externalToolsSchema } from './external-tools.ts';
import { mcpSchema } from './mcp.ts';
import { openApiSchema } from './openapi.ts';
import { publicUrlSchema } from './public-url.ts';
import { pricesSchema, quotasSchema } from './quotas.ts';
import { schedulesSchema } from './schedules.ts';
import { storeSize } from './store-size.ts';
import { contextKeySchema, searchKeysSchema } from './search-keys.ts';
import { readTextFile } from './text-file.ts';
import { isPlainUrl } from './variables.ts';
import { isAlwaysText } from './tool-servers.ts';

const text = z.string().min(1);
const ref = text.refine((value) => parseRef(value), 'must be the name of an agent, or name@version.');
const slots = z.int().min(1).max(100_000);

const webhook = mapping({
  url: text.refine(isPlainUrl, 'must be an http or https URL, without a user or a password.'),
  secretRef: text,
});

const settingsSchema = mapping({
  definitions: z.array(text).default([]),
  connectors: z.array(text).default([]),
  externalTools: externalToolsSchema.optional(),
  http: mapping({ allow: z.array(text).default([]) }).prefault({}),
  openapi: openApiSchema.optional(),
  kb: mapping({ dir: text }).optional(),
  defaults: specDefaultsSchema.prefault({}),
  workflows: mapping({ agentRef: ref.optional(), inlineTools: z.array(text).default([]) }).optional(),
  liveText: z.boolean().default(true),
  leaseSeconds: z.number().min(0.1).max(86_400).default(30),
  slots: mapping({ model: slots.default(256), tool: slots.default(64), reducer: slots.default(64) }).prefault(
    {},
  ),
  streams: mapping({
    replicas: z.int().min(1).max(5).optional(),
    maxBytes: storeSize.optional(),
    retentionDays: z.number().min(0.00001).max(36_500).optional(),
  }).prefault({}),
  claimSeconds: z.number().min(0.1).max(31_536_000).optional(),
  webhooks: z
    .array(webhook)
    .refine((all) => new Set(all.map(({ url }) => url)).size === all.length, 'names one URL twice.')
    .default([]),
  publicURL: publicUrlSchema.optional(),
  auth: authSchema.optional(),
  cors: corsSchema.optional(),
  mcp: mcpSchema.optional(),
  tenantKey: contextKeySchema.optional(),
  searchKeys: searchKeysSchema.optional(),
  quotas: quotasSchema.optional(),
  maxBacklog: z.int().min(1).optional(),
  maxDescendants: z.int().min(1).optional(),
  prices: pricesSchema.optional(),
  schedules: schedulesSchema.optional(),
});

export type Settings = z.output<typeof settingsSchema>;

/** What `file` sets, over the built-in values. Paths are as it wrote them. */
export async function readSettings(file: string | undefined): Promise<Settings> {
  if (file === undefined) return settingsSchema.parse({});
  const source = await readTextFile('INVALID_CONFIG', file);
  const read = readYaml(source, settingsSchema, isAlwaysText);
  if (read.ok) return read.value;
  throw new PawlError(
    'INVALID_CONFIG',
    withPasteTraces(source, read.problems)
      .map((problem) => formatProblem(file, problem))
      .join('\n'),
  );
}
