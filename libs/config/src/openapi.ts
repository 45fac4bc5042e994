import { mapping } from '@pawl/schema';
import { z } from 'zod';
import { byNamespace, headersExcept, httpUrl, OAUTH_CLIENT, text, timeoutSeconds } from './tool-servers.ts';

const NO_VARIABLES = 'names a variable, and Pawl fills in none. Write the value itself';

const url = httpUrl.refine((value) => !/[{}]/.test(value), `${NO_VARIABLES}.`);

const api = mapping({
  document: text.refine(
    (path) => !/^https?:\/\//i.test(path),
    'must be a file. Pawl fetches no document, so download it into the project.',
  ),
  baseURL: url.optional(),
  secretRef: text.optional(),
  security: z.record(text, mapping({ secretRef: text })).optional(),
  oauth: mapping({ ...OAUTH_CLIENT, tokenURL: url.optional(), audience: text.optional() }).optional(),
  headers: headersExcept(/^idempotency-key$/).optional(),
  operations: z.array(text).min(1).optional(),
  tags: z.array(text).min(1).optional(),
  repeatable: z.array(text).optional(),
  allowSlashes: z.array(text).optional(),
  timeoutSeconds: timeoutSeconds.optional(),
}).superRefine(({ secretRef, security, oauth, headers = {} }, context) => {
  const refuse = (path: string[], message: string): void =>
    context.addIssue({ code: 'custom', path, message });
  if (secretRef !== undefined && (security ?? oauth))
    refuse(
      ['secretRef'],
      'is for an API with one credential. Beside security or oauth, put it under security.',
    );
  for (const [name, value] of Object.entries(headers)) {
    if (typeof value === 'string' && /\$\{[^}]+\}/.test(value))
      refuse(['headers', name], `${NO_VARIABLES}, or { secretRef: NAME }.`);
  }
});

export const openApiSchema = byNamespace(api);

export type OpenApiSettings = z.output<typeof api>;
type Apis = Record<string, OpenApiSettings>;

export function withAbsoluteDocuments(apis: Apis, absolute: (path: string) => string): Apis {
  return Object.fromEntries(
    Object.entries(apis).map(([name, each]) => [name, { ...each, document: absolute(each.document) }]),
  );
}
