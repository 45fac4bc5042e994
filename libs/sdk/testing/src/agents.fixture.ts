import { onTestFinished } from 'vitest';
import { scriptedModel, startTestPawl } from './index.ts';

export const DEFAULTS = { provider: 'anthropic', model: 'claude-sonnet-5', maxIterations: 10 } as const;
export const NOW = new Date('2030-01-01T00:00:00Z');
export const GATED = {
  allowedToolNamespaces: ['door'],
  approvalNamespaces: ['door'],
  approvalMode: 'before',
};
export const OPEN = { calls: [{ tool: 'door:open' }] };
export const GO = { agentRef: 'main', prompt: 'Go.' };

export function agent(name, fields = {}, instruction = 'Help.') {
  return { file: `${name}.md`, source: `---\n${JSON.stringify({ name, ...fields })}\n---\n${instruction}` };
}

export function door(run = () => 'opened', input?) {
  return { namespace: 'door', operations: { open: { description: 'Opens the door.', input, run } } };
}

/** Starts Pawl with these agents, by name, and closes it after the test. */
export async function start(agents, script, options = {}) {
  const model = scriptedModel(script);
  const pawl = await startTestPawl({
    definitions: Object.entries(agents).map(([name, fields]) => agent(name, fields)),
    connectors: [door()],
    defaults: DEFAULTS,
    now: NOW,
    model,
    ...options,
  });
  onTestFinished(() => pawl.close());
  return { pawl, model };
}

export function secondsAfterStart(time) {
  return (new Date(time).getTime() - NOW.getTime()) / 1000;
}
