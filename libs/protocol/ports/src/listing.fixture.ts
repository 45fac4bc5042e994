import { iso, NO_USAGE, type RunSummary } from '@pawl/kernel';
import type { Listing } from './listings.ts';

/** Listings are created so many milliseconds after this time. */
export const EPOCH = Date.UTC(2030, 0, 1);

export function listing(
  id: string,
  { at = 0, code, ...fields }: Partial<RunSummary> & { at?: number; code?: string } = {},
  tasks: Listing['tasks'] = [],
): Listing {
  const run: RunSummary = {
    id,
    type: 'agent',
    ref: 'support@1',
    status: 'running',
    createdAt: iso(EPOCH + at),
    usage: NO_USAGE,
    ...(code !== undefined && { error: { code, message: 'It failed.' } }),
    ...fields,
  };
  return { run, tasks };
}

export function task(id: string, groups: string[] = [], at = 0) {
  return { id, groups, createdAt: iso(EPOCH + at) };
}

/** A listing under the key `tenant`, of a run that read so many tokens at 0.1 each, and wrote one. */
export function spending(
  id: string,
  inputTokens: number,
  fields: Parameters<typeof listing>[1] = {},
): Listing {
  const usage = { inputTokens, outputTokens: 1, cost: inputTokens / 10 };
  return { ...listing(id, { usage, ...fields }), searchKeys: ['tenant'] };
}
