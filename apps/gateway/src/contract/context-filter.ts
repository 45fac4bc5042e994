import { z } from 'zod';

const PREFIX = 'context.';

/** Gathers a query's parameters `context.<key>` under `context`, by their keys. */
export function gatherContext(query: unknown): unknown {
  const parameters = Object.entries(query as Record<string, unknown>);
  const members = parameters.flatMap(([name, value]) =>
    name.startsWith(PREFIX) ? [[name.slice(PREFIX.length), value] as const] : [],
  );
  if (members.length === 0) return query;
  const others = parameters.filter(([name]) => !name.startsWith(PREFIX));
  return { context: Object.fromEntries(members), ...Object.fromEntries(others) };
}

/** What `gatherContext` made. A record of zod's would drop the key `__proto__`, and so the filter. */
export const contextFilter = z
  .unknown()
  .superRefine((context, check) => {
    if (typeof context !== 'object' || context === null || Array.isArray(context)) {
      check.addIssue('must name a key, as in context.customer=c-7');
      return;
    }
    for (const [key, value] of Object.entries(context))
      if (typeof value !== 'string')
        check.addIssue({ code: 'custom', path: [key.slice(0, 64)], message: 'must be given once' });
  })
  .meta({
    description: 'Each is a parameter of its own, as in `context.customer=c-7`: the tenant or a search key.',
    type: 'object',
    propertyNames: { pattern: '^context\\.' },
    additionalProperties: { type: 'string' },
  }) as z.ZodType<Record<string, string>>;
