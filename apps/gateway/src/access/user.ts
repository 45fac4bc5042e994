import type { User } from '@pawl/client';
import type { Role } from '@pawl/config';
import { PawlError, type Start } from '@pawl/kernel';
import type { TaskUser } from '@pawl/runtime';

export type { User };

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

export function mayRead(user: User, { startedBy }: Pick<Start, 'startedBy'>): boolean {
  return hasRole(user, 'viewer') || startedBy === user.name;
}

/** Whether the user may cancel or signal the run. */
export function mayControl(user: User, { startedBy }: Pick<Start, 'startedBy'>): boolean {
  return hasRole(user, 'admin') || startedBy === user.name;
}

export function requireControl(user: User, start: Pick<Start, 'id' | 'startedBy'>, verb = 'cancel'): void {
  if (mayControl(user, start)) return;
  throw new PawlError('FORBIDDEN', `Only its starter or an admin may ${verb} run ${start.id}.`);
}

export function asStarter(user: User): Pick<Start, 'startedBy' | 'confined'> {
  return { startedBy: user.name, confined: hasRole(user, 'admin') ? undefined : true };
}

export function asTaskUser(user: User): TaskUser {
  return { groups: user.groups, oversees: hasRole(user, 'admin') };
}
