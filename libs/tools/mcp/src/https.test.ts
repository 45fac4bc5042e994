import { expect, test } from 'vitest';
import { useCertificate } from '../../../providers/src/http/tls.fixture.ts';
import { behindTls, useTunnelTo } from '../../connectors/src/http/tunnel.fixture.ts';
import { connectTo, SECRET } from './client.fixture.ts';
import { scriptedServer } from './scripted-server.fixture.ts';

const FOUND = { ok: true, value: 'found' };
const certificate = useCertificate();

test('a server is reached over HTTPS', async () => {
  const url = await behindTls((await scriptedServer()).url, certificate);
  expect(await connectTo({ url, secretRef: 'DESK' }).call('look')).toEqual(FOUND);
});

test('through a tunnel, a call that is cut off may have run, and one whose tunnel is refused has not', async () => {
  const desk = await scriptedServer();
  const proxy = await useTunnelTo(await behindTls(desk.url, certificate));
  const { call } = connectTo({ url: 'https://desk.test/mcp', secretRef: 'DESK' });
  expect([await call('look'), proxy.tunnels[0]]).toEqual([FOUND, 'desk.test:443']);
  expect(desk.requests[0].headers.authorization).toBe(`Bearer ${SECRET}`);
  expect(desk.requests[0].headers).not.toHaveProperty('proxy-authorization');

  desk.handlers['tools/call'] = ({ response }) => response.destroy();
  expect(await call('look')).toEqual({ ok: false, retry: 'transient', error: expect.anything() });
  expect(desk.count('tools/call')).toBe(2);

  // Each call that still finds an open tunnel cuts it.
  proxy.refusal = 502;
  await expect
    .poll(async () => {
      const before = desk.count('tools/call');
      return [await call('look'), desk.count('tools/call') - before];
    })
    .toMatchObject([{ safeToRepeat: true, error: { message: expect.stringContaining('(502)') } }, 0]);
});
