import { sameJson, type Confinement, type Failure, type Json, type Start } from '@pawl/kernel';
import { allowsContext, confinementOf } from '../admissions/confinement.ts';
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

/**
 * A named caller on NATS has the limits of the token with its name. If tokens with different limits share that name,
 * nothing says which of them is calling, and it is refused.
 */
export function callerConfinement(
  caller: string | undefined,
  { auth }: Pick<Settings, 'auth'>,
): { confinement?: Confinement; refusal?: Failure } {
  const entries = auth?.tokens?.filter(({ user }) => user === caller) ?? [];
  const [confinement, ...others] = entries.map(confinementOf);
  if (others.every((other) => sameJson((other ?? {}) as Json, (confinement ?? {}) as Json)))
    return { confinement };
  const message = `The entries of auth.tokens for ${caller} differ in their definitions or context. Give a caller on NATS a name of its own.`;
  return { refusal: { code: 'FORBIDDEN', message } };
}

/** Whether a caller on NATS may cancel the run, or send it a message. */
export function callerReaches(
  caller: string | undefined,
  { startedBy, context }: Pick<Start, 'startedBy' | 'context'>,
  settings: Pick<Settings, 'auth'>,
): boolean {
  const { confinement = {}, refusal } = callerConfinement(caller, settings);
  return !refusal && allowsContext(confinement, context) && reaches(caller, startedBy, settings);
}
