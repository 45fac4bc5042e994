import { isIP } from 'node:net';
import { PawlError } from '@pawl/kernel';
import type { FastifyRequest } from 'fastify';
import ipaddr from 'ipaddr.js';

export interface User {
  readonly name: string;
}

const LOCAL: User = { name: 'local' };
const users = new WeakMap<FastifyRequest, User>();

export function isLoopback(host: string): boolean {
  const name = host.replace(/^\[(.*)\]$/, '$1').toLowerCase();
  return name === 'localhost' || (isIP(name) !== 0 && ipaddr.process(name).range() === 'loopback');
}

/**
 * Whoever is on this machine is the one user, but a web page in their browser is not.
 * A page on another site gives itself away by its Origin, or by its Host if its name resolves to loopback.
 */
export function authenticate(request: FastifyRequest): void {
  const { host, hostname, headers } = request;
  if (!isLoopback(hostname)) {
    throw new PawlError('FORBIDDEN', 'The Host header must be localhost or a loopback address.');
  }
  if (headers.origin !== undefined && headers.origin !== `http://${host}`) {
    throw new PawlError('FORBIDDEN', 'Pages of another origin may not call this API.');
  }
  users.set(request, LOCAL);
}

export function userOf(request: FastifyRequest): User {
  const user = users.get(request);
  if (!user) throw new Error('The request was not authenticated.');
  return user;
}
