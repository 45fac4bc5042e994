import { createSecrets } from '@pawl/secrets';
import { onTestFinished, vi } from 'vitest';
import { McpToolServer } from './server.ts';

export const SECRET = 'a-token-that-must-not-leak';
export const NEVER = new AbortController().signal;

/** Pawl's side of the server `desk`, closed after the test. */
export function connectTo(settings, env = { PAWL_SECRET_DESK: SECRET }) {
  const log = { info: vi.fn(), warn: vi.fn(), error: vi.fn() };
  const server = new McpToolServer('desk', settings, createSecrets(env), log);
  onTestFinished(() => server.close());
  const call = (name, args = {}, context = {}) =>
    server.call(`desk:${name}`, args, { context, runId: 'r', idempotencyKey: 'r.e1', signal: NEVER });
  return { server, call, log };
}
