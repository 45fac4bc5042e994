import type { World } from '../world.ts';
import type { Chronicle } from './chronicle.ts';

export interface Evidence extends Pick<World, 'witness' | 'plan' | 'store' | 'index' | 'trace'> {
  readonly chronicle: Chronicle;
}

/** Yields a sentence for each breach that it finds. */
export type Check = (evidence: Evidence) => Iterable<string>;

/** Takes apart the key of a call's job or of a timer. */
export function attemptIn(key: string): { runId: string; effectId: string; attempt: number } {
  const [runId = '', effectId = '', attempt] = key.split('.');
  return { runId, effectId, attempt: Number(attempt) };
}
