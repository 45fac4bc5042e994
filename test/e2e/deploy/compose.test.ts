import { existsSync } from 'node:fs';
import { cp, readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { PawlClient } from '@pawl/client';
import { lastingPort } from '@pawl/servers';
import { beforeAll, expect, test } from 'vitest';
import { SERVICES } from '../../../apps/cli/src/launch.ts';
import { mesh } from '../cli/project.fixture.ts';
import { Container } from './container.fixture.ts';
import { run } from './programs.fixture.ts';

let services;

beforeAll(async () => {
  const args = ['-f', 'deploy/compose.yaml', 'config', '--format', 'json'];
  const { stdout, stderr } = await run('docker-compose', args, { env: { PATH: process.env.PATH } });
  expect(stderr).toBe('');
  ({ services } = JSON.parse(stdout.replaceAll('$$', '$')));
});

const bindsOf = ({ volumes = [] }) => volumes.filter(({ type }) => type === 'bind');

test('every mounted file is there, every port is on loopback, and only `model` has provider keys', () => {
  const all = Object.values(services);
  expect(all.flatMap(bindsOf).filter(({ source }) => !existsSync(source))).toEqual([]);
  expect(new Set(all.flatMap(({ ports = [] }) => ports.map((port) => port.host_ip)))).toEqual(
    new Set(['127.0.0.1']),
  );
  const withKeys = Object.keys(services).filter((name) =>
    JSON.stringify(services[name]).includes('_API_KEY'),
  );
  expect(withKeys).toEqual(['model']);
});

test(
  'the six services start as the file says, pass their health checks, and take the token',
  { timeout: 300_000 },
  async () => {
    const { PAWL_NATS_URL, PAWL_REDIS_URL } = await mesh();
    const addresses = { 'nats://nats:4222': PAWL_NATS_URL, 'redis://redis:6379': PAWL_REDIS_URL };

    const maker = await Container.create(['/data'], {});
    expect(await maker.start([...services.token.entrypoint, ...services.token.command], {}).ended).toBe(0);
    const token = await readFile(join(maker.root, 'data/ADMIN_TOKEN'), 'utf8');

    let url;
    for (const name of SERVICES) {
      const { command, environment, volumes, healthcheck } = services[name];
      const container = await Container.create(
        volumes
          .map(({ target }) => target)
          .filter((path) => !path.endsWith('.yaml'))
          .concat('/etc/pawl'),
        addresses,
      );
      for (const { type, source, target } of volumes) {
        const from = type === 'bind' ? source : join(maker.root, 'data');
        if ((await stat(from)).isFile()) await container.write(target, await readFile(from, 'utf8'));
        else await cp(from, join(container.root, target), { recursive: true });
      }
      // There is no collector to export to.
      const env = { ...environment, OTEL_EXPORTER_OTLP_ENDPOINT: '', PAWL_PORT: String(await lastingPort()) };
      container.start(['pawl', ...command], env);
      const base = `http://127.0.0.1:${env.PAWL_PORT}`;
      await container.until(async () => (await fetch(`${base}/readyz`)).ok);
      const [, program, ...args] = healthcheck.test;
      await run(program, args, { env: { PATH: process.env.PATH, PAWL_PORT: env.PAWL_PORT } });
      if (name === 'gateway') url = base;
    }

    const pawl = new PawlClient({ url, token: token.trim() });
    expect((await pawl.capabilities()).map(({ name }) => name)).toContain('orders:refund');
    // The run gets as far as the model worker, which has no key.
    const { id } = await pawl.runs.start({
      type: 'agent:run',
      input: { agentRef: 'refund', prompt: 'Cracked.' },
    });
    expect((await pawl.runs.wait(id)).error).toMatchObject({ code: 'SECRET_ERROR' });
  },
);
