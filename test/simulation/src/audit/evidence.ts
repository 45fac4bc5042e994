import type { Plan } from '../workload/plan.ts';
import type { World } from '../world.ts';
import type { Chronicle } from './chronicle.ts';

export interface Evidence extends Pick<World, 'witness' | 'store' | 'index' | 'trace'> {
  readonly chronicle: Chronicle;
}

export interface ScriptedEvidence extends Evidence {
  readonly plan: Plan;
}

/** Yields a sentence for each breach that it finds. */
export type Check<Given = Evidence> = (evidence: Given) => Iterable<string>;

/** Takes apart the key of a call's job or of a timer. An idempotency key begins in the same way. */
export function attemptIn(key: string): { runId: string; effectId: string; attempt: number } {
  const [runId = '', effectId = '', attempt] = key.split('.');
  return { runId, effectId, attempt: Number(attempt) };
}
