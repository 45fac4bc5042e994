import { afterEach, expect, test, vi } from 'vitest';
import { ensureServers } from './install.ts';
import { locate } from './locate.ts';

afterEach(() => vi.unstubAllEnvs());

test('an override wins over the installed server', () => {
  vi.stubEnv('PAWL_TEST_NATS_SERVER', process.execPath);
  expect(locate('nats-server')).toBe(process.execPath);
});

test('an override that names no program is an error, not a reason to install', async () => {
  vi.stubEnv('PAWL_TEST_REDIS_SERVER', import.meta.dirname);
  await expect(ensureServers()).rejects.toThrow(/PAWL_TEST_REDIS_SERVER is .* not a program/);
});
