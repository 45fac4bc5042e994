import type { Settings } from '../ports.ts';

/** The one user of a gateway that has no `auth`. */
export const LOCAL_USER = 'local';

/**
 * Whether a confined caller may reach a run or a conversation that `owner` began. The callers on NATS that give no
 * name are one such caller. Without `auth`, the gateway's user is just as nameless, so they reach that user's too.
 */
export function reaches(
  caller: string | undefined,
  owner: string | undefined,
  { auth }: Pick<Settings, 'auth'>,
): boolean {
  return caller === owner || (caller === undefined && owner === LOCAL_USER && auth === undefined);
}
