import { jetstreamManager } from '@nats-io/jetstream';
import { connect } from '@nats-io/transport-node';
import { Redis } from 'ioredis';
import { expect, onTestFinished, test } from 'vitest';
import { freePort, startNats, startRedis } from './index.ts';

async function started(starting) {
  const server = await starting;
  onTestFinished(() => server.stop());
  return server;
}

async function natsClient({ url }) {
  const client = await connect({ servers: url, reconnect: false });
  onTestFinished(() => client.close());
  return client;
}

test('NATS keeps its streams and its port across a kill', async () => {
  const nats = await started(startNats());
  await (await jetstreamManager(await natsClient(nats))).streams.add({ name: 'KEPT' });

  await nats.kill();
  await expect(natsClient(nats)).rejects.toThrow(/refused/);

  await nats.restart();
  const { streams } = await jetstreamManager(await natsClient(nats));
  expect(await streams.names().next()).toEqual(['KEPT']);
});

test('NATS takes a port and a configuration', async () => {
  const port = await freePort();
  const nats = await started(startNats({ port, config: 'max_payload: 2048' }));
  expect((await natsClient(nats)).info).toMatchObject({ port, max_payload: 2048, jetstream: true });
});

test('Redis keeps its keys and its port across a restart', async () => {
  const redis = await started(startRedis());
  const writer = new Redis(redis.url);
  await writer.set('key', 'kept');
  await writer.quit();

  await redis.restart();
  const reader = new Redis(redis.url);
  expect(await reader.get('key')).toBe('kept');
  await reader.quit();
});

test('a paused server answers only once it is resumed', async () => {
  const nats = await started(startNats());
  const manager = await jetstreamManager(await natsClient(nats), { timeout: 200, checkAPI: false });

  nats.pause();
  await expect.poll(() => manager.getAccountInfo().catch(String)).toMatch(/timeout/i);
  nats.resume();
  await expect.poll(() => manager.getAccountInfo()).toMatchObject({ streams: 0 });
});

test('a server that cannot start says why', async () => {
  const { port } = await started(startNats());
  await expect(startRedis({ port })).rejects.toThrow(/ended before it was ready.*in use/s);
});
