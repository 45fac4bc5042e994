import { expect, test } from 'vitest';
import { expectProblem, serve } from '../gateway.fixture.ts';

test('without auth, only a listed origin gets past the check of origins', async () => {
  const { send } = await serve({ settings: 'cors: { origins: [https://shop.example] }' });
  const from = (origin, path = '/v1/runs') => send(path, { headers: { origin } });
  expect((await from('https://shop.example')).status).toBe(200);
  expectProblem(await from('https://other.example'), 403, 'FORBIDDEN', /cors\.origins/);

  const unknown = await from('https://shop.example', '/v1/nothing');
  expectProblem(unknown, 404, 'ROUTE_NOT_FOUND');
  expect(unknown.headers.get('access-control-allow-origin')).toBe('https://shop.example');
});
