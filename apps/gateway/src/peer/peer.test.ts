import { expect, test, vi } from 'vitest';
import { expectProblem, listeners, refund, serve } from '../gateway.fixture.ts';

const A2A = ['/a2a/agent/echo', 'SendMessage', { message: { parts: [{ text: 'Hello.' }] } }];
const MCP = ['/mcp', 'tools/call', { name: 'agent__echo', arguments: { prompt: 'Hello.' } }];

const rpc = ({ send }, [path, method, params], headers = {}) =>
  send(path, {
    method: 'POST',
    headers: {
      'content-type': 'application/json',
      accept: 'application/json, text/event-stream',
      ...headers,
    },
    body: JSON.stringify({ jsonrpc: '2.0', id: 1, method, params }),
  });

test('without auth, both protocols serve this machine, and no page of another origin', async () => {
  const gateway = await serve();
  const { body: card } = await gateway.get('/a2a/agent/echo/.well-known/agent-card.json');

  expect(card.securitySchemes).toBeUndefined();
  expect((await rpc(gateway, A2A)).body.result.task.artifacts[0].parts[0].text).toBe('Hello.');
  expect((await rpc(gateway, MCP)).body.result.content[0].text).toBe('Hello.');
  for (const request of [A2A, MCP]) {
    expectProblem(await rpc(gateway, request, { origin: 'https://other.example' }), 403, 'FORBIDDEN');
  }
});

test('what an unexpected error says goes to the log, and not to the peer', async () => {
  const gateway = await serve();
  vi.spyOn(gateway.core.reducer, 'ask').mockRejectedValue(new Error('A private detail.'));

  expectProblem(await rpc(gateway, A2A), 500, 'INTERNAL_ERROR', /log says why/);
  expect((await rpc(gateway, MCP)).body.error).toMatchObject({
    code: -32603,
    message: expect.stringMatching(/log says why/),
  });
  expect(gateway.log.error.mock.calls.map(([{ error }]) => error)).toEqual([
    'A private detail.',
    'A private detail.',
  ]);
});

test('a stream hears the descendants of its run, and lets go of all when its client hangs up', async () => {
  const { url, core, park } = await serve();
  const [{ runId: child }] = await park(refund('r1', { agentRef: 'manager' }));
  const [topics, leaving] = [listeners(core), new AbortController()];
  await fetch(`${url}/a2a/agent/manager`, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'SubscribeToTask', params: { id: 'r1' } }),
    signal: leaving.signal,
  });

  await expect.poll(() => topics).toEqual(expect.arrayContaining(['text.r1', `waits.${child}`]));
  leaving.abort();
  await expect.poll(() => topics).toEqual([]);
});
