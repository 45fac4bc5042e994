// What the settings of MCP servers and of OpenAPI documents have in common.
import { LIMITS, NAMESPACE } from '@pawl/kernel';
import { headersSchema, type Path } from '@pawl/schema';
import { z } from 'zod';
import { isPlainUrl } from './variables.ts';

export const text = z.string().min(1);
export const httpUrl = text.refine(isPlainUrl, 'must be an http or https URL, without a user or a password.');
export const timeoutSeconds = z.number().min(0.1).max(LIMITS.longestToolAttemptSeconds);

/** The keys of `oauth` that do not depend on how the issuer is found. */
export const OAUTH_CLIENT = {
  clientId: text,
  secretRef: text,
  scopes: z.array(text.regex(/^[!-~]+$/, 'must be one scope, without spaces.')).optional(),
};

/** `setByPawl` matches the names, in lower case, that the protocol needs for itself. */
export function headersExcept(setByPawl: RegExp): ReturnType<typeof headersSchema> {
  return headersSchema(text, (name) =>
    name === 'proxy-authorization' || setByPawl.test(name)
      ? 'is a header that Pawl sets itself. Remove it.'
      : undefined,
  );
}

/** A section whose keys are tool namespaces. */
export function byNamespace<S extends z.ZodType>(settings: S): z.ZodRecord<z.ZodString, S> {
  return z.record(z.string(), settings).superRefine((section, context) => {
    for (const name of Object.keys(section).filter((each) => !NAMESPACE.test(each))) {
      const message =
        'is not usable as a tool namespace. Use a letter, then up to 63 letters, digits, "_" or "-".';
      context.addIssue({ code: 'custom', path: [name], message });
    }
  });
}

/** Whether a path of the configuration leads to an argument, a variable, a header or a client id, which can only be text. */
export function isAlwaysText([section, , key, ...rest]: Path): boolean {
  return (
    (section === 'mcp' || section === 'openapi') &&
    ['args', 'env', 'headers', 'oauth'].includes(String(key)) &&
    rest.length === 1
  );
}
