import { copyFile, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { currentNats, lastingPort, makeCertificate, startRedis } from '@pawl/servers';
import { expect, onTestFinished, test } from 'vitest';
import { SERVICES } from '../../../apps/cli/src/launch.ts';
import { folder, readyUrl } from '../cli/project.fixture.ts';
import { Container } from './container.fixture.ts';
import { ROOT, run, scratch } from './programs.fixture.ts';

test("Compose's server takes its configuration", async () => {
  const { stdout, stderr } = await run(await currentNats(), ['-t', '-c', 'deploy/nats/single.conf']);
  expect(stdout + stderr).toContain('is valid');
});

test('three servers under cluster.conf give the replicas and the syncs that pawl doctor asks for', async () => {
  const [dir, program, redis] = await Promise.all([scratch(), currentNats(), startRedis()]);
  onTestFinished(() => redis.stop());
  const file = join(dir, 'cluster.conf');
  await copyFile(join(ROOT, 'deploy/nats/cluster.conf'), file);
  const page = await readFile(join(ROOT, 'docs/nats-security.md'), 'utf8');
  await writeFile(join(dir, 'accounts.conf'), /```conf\n(.*?)```/s.exec(page)[1]);

  const [clients, routes] = await Promise.all(
    ['clients', 'routes'].map((name) => makeCertificate(dir, name)),
  );
  const tls = (prefix, { caFile, certFile, keyFile }) => ({
    [`${prefix}_CA`]: caFile,
    [`${prefix}_CERT`]: certFile,
    [`${prefix}_KEY`]: keyFile,
  });
  const nodes = await Promise.all(
    [1, 2, 3].map(async (n) => ({
      n,
      client: await lastingPort(),
      monitor: await lastingPort(),
      route: await lastingPort(),
    })),
  );
  const servers = [];
  for (const { n, client, monitor, route } of nodes) {
    const env = {
      SERVER_NAME: `nats-${n}`,
      CLIENT_LISTEN: `127.0.0.1:${client}`,
      MONITOR_LISTEN: `127.0.0.1:${monitor}`,
      CLUSTER_LISTEN: `127.0.0.1:${route}`,
      STORE_DIR: join(dir, `store-${n}`),
      STORE_SIZE: '1GB',
      ...Object.fromEntries(nodes.map((node) => [`ROUTE_${node.n}`, `nats://localhost:${node.route}`])),
      ...Object.fromEntries(
        [...SERVICES, 'billing'].map((user) => [`${user.toUpperCase()}_PASSWORD`, `secret-${user}`]),
      ),
      ...tls('TLS', clients),
      ...tls('CLUSTER', routes),
    };
    await run(program, ['-t', '-c', file], { env });
    servers.push((await Container.create(['/data'], {})).start([program, '-c', file], env));
  }
  const monitors = nodes.map(({ monitor }) => `http://127.0.0.1:${monitor}`);
  for (const [at, server] of servers.entries())
    await server.until(async () => (await fetch(`${monitors[at]}/healthz`)).ok);

  const as = (user) => ({
    PAWL_NATS_URL: nodes.map(({ client }) => `tls://${user}:secret-${user}@localhost:${client}`).join(),
  });
  const { start, write } = await folder({ PAWL_REDIS_URL: redis.url, ...tls('PAWL_NATS', clients) });
  await write({ 'pawl.yaml': 'streams: { replicas: 3 }' });
  await readyUrl(start(['serve', 'reducer'], as('reducer')));

  const { stdout } = await start(['doctor', '--json', '--nats-monitor', ...monitors], as('gateway')).ended;
  const findings = JSON.parse(stdout).findings.filter(({ check }) =>
    ['nats', 'replicas', 'sync'].includes(check),
  );
  expect(new Set(findings.map(({ check, status }) => `${check} ${status}`))).toEqual(
    new Set(['nats ok', 'replicas ok', 'sync ok']),
  );

  // The chart's jobs register tools and publish definitions, which of these users only the reducer may do.
  const job = await start(['publish', '--tools'], as('reducer')).ended;
  expect(job).toMatchObject({ code: 0, stdout: 'registered http:request\n' });
});
