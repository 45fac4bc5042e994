import type { JsonObject } from './json.ts';

/** The member of a run's context that names its tenant, unless the configuration names another. */
export const DEFAULT_TENANT_KEY = 'tenant';

/** A member of a run's context as text, if it is a string, a number or a boolean. Runs are grouped and found by this. */
export function contextText(context: JsonObject | undefined, key: string): string | undefined {
  const value = context?.[key];
  return typeof value === 'string' || typeof value === 'number' || typeof value === 'boolean'
    ? String(value)
    : undefined;
}

export function tenantOf(
  context: JsonObject | undefined,
  tenantKey = DEFAULT_TENANT_KEY,
): string | undefined {
  return contextText(context, tenantKey);
}
