import { LIMITS, NAMESPACE } from '@pawl/kernel';
import { mapping } from '@pawl/schema';
import { z } from 'zod';
import { isPlainUrl } from './variables.ts';

const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const SET_BY_PAWL =
  /^(connection|content-(length|type)|expect|host|idempotency-key|keep-alive|proxy-authorization|transfer-encoding|upgrade)$/i;
const NO_VARIABLES = 'names a variable, and Pawl fills in none. Write the value itself';

const text = z.string().min(1);
const secret = mapping({ secretRef: text });
const url = text
  .refine(isPlainUrl, 'must be an http or https URL, without a user or a password.')
  .refine((value) => !/[{}]/.test(value), `${NO_VARIABLES}.`);

const api = mapping({
  document: text.refine(
    (path) => !/^https?:\/\//i.test(path),
    'must be a file. Pawl fetches no document, so download it into the project.',
  ),
  baseURL: url.optional(),
  secretRef: text.optional(),
  security: z.record(text, secret).optional(),
  oauth: mapping({
    clientId: text,
    secretRef: text,
    tokenURL: url.optional(),
    scopes: z.array(text).optional(),
    audience: text.optional(),
  }).optional(),
  headers: z
    .record(z.string(), z.union([z.string(), secret], 'must be text in quotes, or { secretRef: NAME }.'))
    .optional(),
  operations: z.array(text).min(1).optional(),
  tags: z.array(text).min(1).optional(),
  repeatable: z.array(text).optional(),
  allowSlashes: z.array(text).optional(),
  timeoutSeconds: z.number().min(0.1).max(LIMITS.longestToolAttemptSeconds).optional(),
}).superRefine(({ secretRef, security, oauth, headers = {} }, context) => {
  const refuse = (path: string[], message: string): void =>
    context.addIssue({ code: 'custom', path, message });
  if (secretRef !== undefined && (security ?? oauth))
    refuse(
      ['secretRef'],
      'is for an API with one credential. Beside security or oauth, put it under security.',
    );
  for (const [name, value] of Object.entries(headers)) {
    const path = ['headers', name];
    if (!HEADER_NAME.test(name)) refuse(path, 'is not the name of a header.');
    else if (SET_BY_PAWL.test(name)) refuse(path, 'is a header that Pawl sets itself. Remove it.');
    else if (typeof value !== 'string') continue;
    else if (/[^\t -~]/.test(value)) refuse(path, 'must be one line of ASCII text.');
    else if (/\$\{[^}]+\}/.test(value)) refuse(path, `${NO_VARIABLES}, or { secretRef: NAME }.`);
  }
});

export const openApiSchema = z.record(z.string(), api).superRefine((apis, context) => {
  for (const name of Object.keys(apis).filter((each) => !NAMESPACE.test(each))) {
    const message =
      'is not usable as a tool namespace. Use a letter, then up to 63 letters, digits, "_" or "-".';
    context.addIssue({ code: 'custom', path: [name], message });
  }
});

export type OpenApiSettings = z.output<typeof api>;
type Apis = Record<string, OpenApiSettings>;

export function withAbsoluteDocuments(apis: Apis, absolute: (path: string) => string): Apis {
  return Object.fromEntries(
    Object.entries(apis).map(([name, each]) => [name, { ...each, document: absolute(each.document) }]),
  );
}
