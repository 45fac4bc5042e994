import type { Client } from './client.ts';
import type { Keys } from './keys.ts';

/** Deletes the keys that one step of a scan finds, and last the three that show that there are any. */
const SCRIPT = `
  if redis.call('EXISTS', unpack(KEYS)) == 0 then return '0' end
  local prefix = ARGV[1]
  local next, keys = unpack(redis.call('SCAN', ARGV[2], 'COUNT', 1000))
  for _, key in ipairs(keys) do
    local kind = key:sub(1, #prefix) == prefix and key:sub(#prefix + 1):match('^%a+')
    if kind == 'runs' or kind == 'tasks' or kind == 'watchers' then redis.call('UNLINK', key) end
  end
  if next == '0' then redis.call('UNLINK', unpack(KEYS)) end
  return next
`;

/** Release 0.1.0 kept each list under a key of its own. Nothing would ever take a run out of those again. */
export async function dropOldIndex(redis: Client, { prefix }: Keys): Promise<void> {
  const keys = ['cursor', 'summaries', 'places'].map((name) => `${prefix}:${name}`);
  let position = '0';
  do {
    position = (await redis.eval(SCRIPT, keys.length, ...keys, `${prefix}:`, position)) as string;
  } while (position !== '0');
}
