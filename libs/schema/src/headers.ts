import { z } from 'zod';
import { mapping } from './issues.ts';

export const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]{1,128}$/;
const MAX_HEADER_CHARS = 4096;
const TRANSPORT_HEADER =
  /^(host|connection|keep-alive|upgrade|expect|te|trailer|proxy-authorization|(transfer|accept)-encoding|content-(length|type|encoding))$/;

type HeaderValue = string | { secretRef: string };
/** Says what is wrong with a header, whose name is in lower case. */
type HeaderRule = (name: string, value: HeaderValue) => string | undefined;

/** The `headers` of a model, an MCP server or an API. `rule` is what that one forbids besides. */
export function headersSchema(
  secretRef: z.ZodString,
  rule: HeaderRule,
): z.ZodType<Record<string, HeaderValue>> {
  const value = z.union(
    [z.string(), mapping({ secretRef })],
    'must be text in quotes, or { secretRef: NAME }.',
  );
  return z.record(z.string(), value).superRefine((written, context) => {
    const seen = new Set<string>();
    for (const [key, each] of Object.entries(written)) {
      const name = key.toLowerCase();
      const message = seen.has(name)
        ? 'is given twice. Keep one.'
        : (problemOf(name, each) ?? rule(name, each));
      if (message !== undefined) context.addIssue({ code: 'custom', path: [key], message });
      seen.add(name);
    }
  });
}

function problemOf(name: string, value: HeaderValue): string | undefined {
  if (!HEADER_NAME.test(name)) return 'is not the name of a header. Use letters, digits and -.';
  if (TRANSPORT_HEADER.test(name)) return 'cannot be set: it describes the connection or the body.';
  if (typeof value !== 'string' || (/^[ -~]*$/.test(value) && value.length <= MAX_HEADER_CHARS))
    return undefined;
  return `must be one line of at most ${MAX_HEADER_CHARS} ASCII characters.`;
}
