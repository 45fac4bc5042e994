import type { User } from '@pawl/client';
import { createContext, use } from 'react';

export type Role = User['roles'][number];

export const UserContext = createContext<User>({ name: '', roles: [] });

export function useUser(): User {
  return use(UserContext);
}

/** An admin has every role. The gateway enforces them; the console only leaves out what it would refuse. */
export function hasRole({ roles }: User, ...wanted: readonly Role[]): boolean {
  return roles.some((role) => role === 'admin' || wanted.includes(role));
}
