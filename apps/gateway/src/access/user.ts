import type { User } from '@pawl/client';
import type { Role } from '@pawl/config';
import { PawlError, type Start } from '@pawl/kernel';
import { allowsContext, confinementOf, type TaskUser } from '@pawl/runtime';

export type { User };

/** What decides who may reach a run. */
export type Ownership = Pick<Start, 'startedBy' | 'context'>;

/** An admin has every role. */
export function hasRole({ roles }: User, ...wanted: readonly Role[]): boolean {
  return roles.some((role) => role === 'admin' || wanted.includes(role));
}

export function requireRole(user: User, wanted: readonly Role[]): void {
  if (hasRole(user, ...wanted)) return;
  const has = user.roles.length > 0 ? `only ${user.roles.join(', ')}` : 'no role';
  throw new PawlError(
    'FORBIDDEN',
    `This needs the role ${wanted.join(' or ')}, and ${user.name} has ${has}.`,
  );
}

export function mayRead(user: User, { startedBy, context }: Ownership): boolean {
  return allowsContext(user, context) && (hasRole(user, 'viewer') || startedBy === user.name);
}

/** Whether the user may cancel or signal the run. */
export function mayControl(user: User, { startedBy, context }: Ownership): boolean {
  return allowsContext(user, context) && (hasRole(user, 'admin') || startedBy === user.name);
}

export function requireControl(user: User, start: Ownership & Pick<Start, 'id'>, verb = 'cancel'): void {
  if (mayControl(user, start)) return;
  throw new PawlError('FORBIDDEN', `Only its starter or an admin may ${verb} run ${start.id}.`);
}

/** An admin whose token is confined starts runs as a caller does. */
export function asStarter(user: User): Pick<Start, 'startedBy' | 'confined' | 'confinement'> {
  const confinement = confinementOf(user);
  const confined = hasRole(user, 'admin') && !confinement ? undefined : true;
  return { startedBy: user.name, confined, confinement };
}

/** Groups count only for an approver. A caller has just the questions that their runs put to them. */
export function asTaskUser(user: User): TaskUser {
  return {
    groups: hasRole(user, 'approver') ? user.groups : [],
    oversees: hasRole(user, 'admin'),
    starter: hasRole(user, 'caller') ? user.name : undefined,
    context: user.context,
  };
}
