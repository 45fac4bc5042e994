/** The ids that a caller may choose. They hold no `~` and no `.`, so they never meet a derived id. */
export const CALLER_ID = /^[A-Za-z0-9_-]{1,128}$/;

/** Any run's id: a caller's, then one `~effect` for each level of descent. The bound keeps it within a subject. */
export const RUN_ID = /^[A-Za-z0-9_-]{1,128}(~[A-Za-z0-9_-]{1,64}){0,17}$/;

export function childId(runId: string, effectId: string): string {
  return `${runId}~${effectId}`;
}

export interface EffectAddress {
  readonly runId: string;
  readonly effectId: string;
}

/** Names one effect among all runs. It is a task's id and a call's idempotency key. */
export function effectKey(runId: string, effectId: string): string {
  return `${runId}.${effectId}`;
}

export function parseEffectKey(key: string): EffectAddress | undefined {
  const [, runId = '', effectId = ''] = /^([^.]+)\.([A-Za-z0-9_-]{1,64})$/.exec(key) ?? [];
  return RUN_ID.test(runId) ? { runId, effectId } : undefined;
}
