import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { makeCertificate, startNats, startRedisCluster, startRedisSentinels } from '@pawl/servers';
import { Redis } from 'ioredis';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { redis as redisCheck } from '../../../apps/cli/src/doctor/checks/redis.ts';
import { listen, row } from '../../../libs/machines/workflow/src/graphs.fixture.ts';
import { calling, DONE, pay, useWorld, World } from '../world.fixture.ts';

const PASSWORD = 'hunter/2';
const FAILOVER = { timeout: 60_000, interval: 100 };
const GATED = { allowedToolNamespaces: ['pay'], approvalNamespaces: ['pay'] };
const WAITS = row(listen('shop://order'));

const doctor = async (redisUrl, redisTls?) =>
  (await redisCheck({ config: { redisUrl, redisTls } }))
    .map(({ status, message, fix = '' }) => `${status}: ${message} ${fix}`)
    .join('\n');

/** The runs of the open tasks. It may be refused, but every answer that it gives is kept in `answers`. */
function inboxOf(world: World) {
  const answers = [];
  const read = async () => {
    answers.push((await world.pawl.tasks.list()).items.map(({ runId }) => runId).sort());
    return answers.at(-1);
  };
  return { read, answers };
}

describe.each([
  ['Cluster', startRedisCluster],
  ['Sentinel', startRedisSentinels],
])('on Redis %s', (name, startGroup) => {
  const world = new World('mesh', () => ({ quotas: [{ provider: 'anthropic', concurrency: 4 }] }));
  let group, tls, agent, killed;

  beforeAll(async () => {
    tls = await makeCertificate(await mkdtemp(join(tmpdir(), 'pawl-redis-tls-')), 'redis');
    [world.nats, group] = await Promise.all([startNats(), startGroup({ password: PASSWORD, tls })]);
    await world.prepare({
      PAWL_NATS_URL: world.nats.url,
      PAWL_REDIS_URL: group.url,
      PAWL_REDIS_CA: tls.caFile,
      PAWL_REDIS_CERT: tls.certFile,
      PAWL_REDIS_KEY: tls.keyFile,
    });
    await world.start();
    agent = await world.agent(GATED, [calling(pay('x')), DONE]);
  });
  afterAll(async () => {
    await world.close().finally(() => group.stop());
    await rm(dirname(tls.caFile), { recursive: true });
  });

  async function primaryWithIndex() {
    for (const server of group.servers) {
      const isPrimary = (await group.ask(server, 'role'))[0] === 'master';
      if (isPrimary && (await group.ask(server, 'keys', 'pawl:*:index')).length > 0) return server;
    }
  }

  test('doctor says what it is, and fails a URL that takes it for a single server', async () => {
    expect(await doctor(group.url, tls)).toMatch(new RegExp(`^ok: .*${name}.* noeviction\\. $`));
    const [{ port }] = [...group.sentinels, ...group.servers];
    expect(await doctor(`rediss://:${encodeURIComponent(PASSWORD)}@localhost:${port}`, tls)).toMatch(
      new RegExp(`^fail: .*${name}.*redis\\+${name.toLowerCase()}://`),
    );
  });

  test('a wrong password is the reason that is given, and is not shown', async () => {
    const { message } = await doctor(group.url.replaceAll('hunter', 'bunter'), tls).catch((error) => error);
    expect(message).toContain('WRONGPASS');
    expect(message).not.toContain('bunter');
  });

  test('when the primary that holds the index is killed, runs go on, and the inbox is whole or refused', async () => {
    await world.tasks(await world.begin(agent, { id: 'before', context: { tenant: 'acme' } }));
    await expect.poll(inboxOf(world).read).toEqual(['before']);

    killed = await primaryWithIndex();
    await killed.kill();
    await world.tasks(await world.begin(agent, { id: 'during', context: { tenant: 'acme' } }));
    const inbox = inboxOf(world);
    await expect.poll(inbox.read, FAILOVER).toBeDefined();
    expect(inbox.answers).toEqual([['before', 'during']]);

    for (const { id } of (await world.pawl.tasks.list()).items) await world.pawl.tasks.approve(id);
    await Promise.all([world.end({ id: 'before' }), world.end({ id: 'during' })]);
    const { items } = await world.pawl.runs.list({ context: { tenant: 'acme' }, status: 'completed' });
    expect(items).toHaveLength(2);
    await expect.poll(() => doctor(group.url, tls), FAILOVER).toMatch(/^warn: .*no replica/);
    expect(world.logs.join()).toContain('Redis is back');
    expect(world.logs.join()).not.toContain('hunter');
  });

  test('a primary that freezes with its connections open is replaced too', async () => {
    await killed.restart();
    await expect.poll(() => doctor(group.url, tls), FAILOVER).toMatch(/^ok: /);
    await expect.poll(() => group.ask(killed, 'info', 'replication'), FAILOVER).toContain('link_status:up');
    await world.tasks(await world.begin(agent, { id: 'frozen' }));

    (await primaryWithIndex()).pause();
    const inbox = inboxOf(world);
    await expect.poll(inbox.read, FAILOVER).toBeDefined();
    expect(inbox.answers).toEqual([['frozen']]);
  });

  test('with no primary left for the index, lists are refused and doctor fails', async () => {
    await killed.kill();
    await expect(world.pawl.tasks.list()).rejects.toMatchObject({ status: 503 });
    await expect(doctor(group.url, tls)).rejects.toThrow('is unavailable');
  });
});

describe('a Redis that evicts', () => {
  const world = useWorld('mesh');
  const losses = async () => {
    const pages = await Promise.all(world.urls().map(async (url) => (await fetch(`${url}/metrics`)).text()));
    return pages.reduce(
      (sum, page) => sum + Number(/^pawl_index_losses_total (\d+)/m.exec(page)?.[1] ?? 0),
      0,
    );
  };

  async function adminOfEvictingRedis() {
    const admin = new Redis(world.redis.url);
    onTestFinished(() => admin.config('SET', 'maxmemory', '0').then(() => admin.disconnect()));
    await admin.config('SET', 'maxmemory-policy', 'allkeys-lru');
    return admin;
  }

  test("another application's keys push the index out, and the inbox and a signal still find their runs", async () => {
    const agent = await world.agent(GATED, [calling(pay('x')), DONE]);
    await world.tasks(await world.begin(agent, { id: 'gated' }));
    const waiting = await world.flow(WAITS);
    await expect
      .poll(async () => (await world.pawl.runs.get(waiting.id)).waitingOn.resources)
      .toHaveLength(1);
    const inbox = inboxOf(world);
    await inbox.read();
    expect(await losses()).toBe(0);

    const admin = await adminOfEvictingRedis();
    // Under this policy the index is as likely to go as any key, however often it is read.
    await admin.config('SET', 'maxmemory-policy', 'allkeys-random');
    const used = Number(/used_memory:(\d+)/.exec(await admin.info('memory'))[1]);
    await admin.config('SET', 'maxmemory', String(used + 1_000_000));
    for (let key = 0; key < 400 && (await losses()) < 3; key++) {
      await admin.set(`cache:${key}`, 'x'.repeat(200_000));
      await inbox.read().catch((error) => expect(error.code).toBe('UNAVAILABLE'));
    }

    expect(await losses()).toBeGreaterThanOrEqual(3);
    expect(new Set(inbox.answers.map(String))).toEqual(new Set(['gated']));
    await admin.config('SET', 'maxmemory', '0');
    expect(await world.pawl.signal({ uri: 'shop://order', value: 1 })).toEqual([waiting.id]);
    expect(await doctor(world.redis.url)).toMatch(/^warn: .*evicted so far: [1-9]/);
  });

  test('with no room for the index, lists and signals are refused until there is room again', async () => {
    const admin = await adminOfEvictingRedis();
    await admin.config('SET', 'maxmemory', '1');
    for (const ask of [
      () => world.pawl.tasks.list(),
      () => world.pawl.signal({ uri: 'shop://order', value: 2 }),
    ])
      await expect(ask()).rejects.toMatchObject({ status: 503 });

    await admin.config('SET', 'maxmemory-policy', 'noeviction');
    expect(await doctor(world.redis.url)).toMatch(/^fail: .*It is full/);
    await admin.config('SET', 'maxmemory', '0');
    expect(await inboxOf(world).read()).toEqual(['gated']);
  });
});
