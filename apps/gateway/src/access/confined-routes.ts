import { PawlError } from '@pawl/kernel';
import { confinementOf } from '@pawl/runtime';
import type { FastifyRequest } from 'fastify';
import type { OperationId } from '../contract/operations/index.ts';
import type { User } from './user.ts';

/**
 * The routes that keep a user within their `definitions` and `context`. Every other one is closed to such a user,
 * whatever their role, so a new route shows no tenant another's data before it has been added here.
 */
const CONFINING: readonly (OperationId | 'a2a' | 'mcp')[] = [
  'getUser',
  'listDefinitions',
  'getDefinition',
  'listCapabilities',
  'startRun',
  'listRuns',
  'getRun',
  'listRunEvents',
  'followRunText',
  'getRunJournal',
  'cancelRun',
  'deleteRun',
  'getConversation',
  'deleteConversation',
  'retryRun',
  'forkRun',
  'getPlan',
  'commandCase',
  'sendMessage',
  'sendSignal',
  'listTasks',
  'followTasks',
  'getTask',
  'claimTask',
  'releaseTask',
  'reassignTask',
  'approveTask',
  'rejectTask',
  'reviseTask',
  'replyToTask',
  'sendChatMessage',
  'resumeChat',
  'a2a',
  'mcp',
];

/** Throws `FORBIDDEN` if the user is confined, and the route reaches across the fleet. */
export function requireConfiningRoute(user: User, { routeOptions }: FastifyRequest): void {
  const { id } = routeOptions.config as { id?: (typeof CONFINING)[number] };
  if (!confinementOf(user) || (id !== undefined && CONFINING.includes(id))) return;
  throw new PawlError(
    'FORBIDDEN',
    `This concerns the whole fleet, and the token of ${user.name} is confined by its definitions or its context.`,
  );
}
