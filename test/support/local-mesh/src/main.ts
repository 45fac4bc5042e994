import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { startFakeProvider } from '@pawl/fake-providers';
import { messageOf } from '@pawl/kernel';
import { ensureServers, startNats, startRedis } from '@pawl/servers';
import { forecast } from './scripted-model.ts';
import { Service } from './service.ts';

// `npm run mesh`: NATS, Redis and the six services, each in a process of its own, until Ctrl-C.

const SERVICES = ['reducer', 'model', 'tool', 'timer', 'inbox', 'gateway'];
const NATS_PORT = 4222;
const EXAMPLE = resolve('examples/mesh');

const cleanups: (() => Promise<unknown>)[] = [];

/** The example's agent on a scripted model. YAML includes JSON. */
async function exampleConfig(): Promise<string> {
  const model = await startFakeProvider({ reply: forecast });
  const folder = await mkdtemp(join(tmpdir(), 'pawl-mesh-'));
  cleanups.push(() => Promise.all([model.close(), rm(folder, { recursive: true })]));
  const config = {
    definitions: [join(EXAMPLE, 'agents')],
    connectors: [join(EXAMPLE, 'weather.mjs')],
    defaults: { provider: 'openai', model: 'scripted', baseURL: model.baseURL('openai') },
  };
  const file = join(folder, 'pawl.yaml');
  await writeFile(file, JSON.stringify(config));
  console.log('Serving examples/mesh on a scripted model. Set PAWL_CONFIG to serve your own agents.');
  return file;
}

async function serve(): Promise<void> {
  const freePorts = parseArgs({ options: { 'free-ports': { type: 'boolean' } } }).values['free-ports'];
  await ensureServers();
  const nats = await startNats({ port: freePorts ? undefined : NATS_PORT });
  cleanups.push(() => nats.stop());
  const redis = await startRedis();
  cleanups.push(() => redis.stop());

  const env = {
    ...process.env,
    PAWL_CONFIG: process.env.PAWL_CONFIG ?? (await exampleConfig()),
    PAWL_NATS_URL: nats.url,
    PAWL_REDIS_URL: redis.url,
    PAWL_PORT: freePorts ? '0' : '',
  };
  const services = SERVICES.map((name) => new Service(name, env));
  cleanups.push(() => Promise.all(services.map((service) => service.stop())));
  const urls = await Promise.all(services.map((service) => service.ready));

  for (const [index, { name, pid }] of services.entries())
    console.log(`${name.padEnd(8)} pid ${pid} ${urls[index] ?? ''}`);
  console.log(
    `\nThe mesh is ready, and keeps nothing once it stops.\nPAWL_NATS_URL=${nats.url} PAWL_REDIS_URL=${redis.url} PAWL_URL=${urls.at(-1) ?? ''}`,
  );
}

const stopped = Promise.race([once(process, 'SIGINT'), once(process, 'SIGTERM')]);
try {
  await serve();
  await stopped;
} catch (error) {
  console.error(messageOf(error));
  process.exitCode = 1;
}
for (const cleanup of cleanups.toReversed()) await cleanup();
