import { PRELUDE } from './members.ts';

/** Runs a script of `reading`, and gives its answer. */
export type Read = <Answer>(script: string, args: readonly (string | number)[]) => Promise<Answer>;

/** A script that gives the cursor, and then what this body returns at the same moment. */
export function reading(body: string): string {
  return `${PRELUDE}
    local function answer() ${body} end
    return { cursor, answer() }`;
}

/** Takes a limit and pairs of bounds, and gives the first members between each pair. */
export const RANGES = reading(`
  local found = {}
  for at = 2, #ARGV, 2 do
    table.insert(found, redis.call('ZRANGEBYLEX', index, '(' .. ARGV[at], '(' .. ARGV[at + 1], 'LIMIT', 0, ARGV[1]))
  end
  return found
`);
