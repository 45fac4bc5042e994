import { once } from 'node:events';
import { readdir } from 'node:fs/promises';
import { createServer } from 'node:net';
import { jetstreamManager } from '@nats-io/jetstream';
import { connect } from '@nats-io/transport-node';
import { freePort, lastingPort, startNatsCluster, startRedis } from '@pawl/servers';
import { Redis } from 'ioredis';
import { describe, expect, onTestFinished, test } from 'vitest';
import { callThenAnswer, folder, mesh, project, readyUrl, spec } from './project.fixture.ts';

/** The exit code, and under each check's name its findings as lines. */
async function doctor({ start }, env = {}, ...args) {
  const { code, stdout } = await start(['doctor', '--json', ...args], env).ended;
  const { ok, findings } = JSON.parse(stdout);
  expect(ok).toBe(code === 0);
  const report = { code };
  for (const { check, status, message, fix } of findings)
    report[check] = [report[check], `${status}: ${message}`, fix].filter(Boolean).join('\n');
  return report;
}

const like = (pattern) => expect.stringMatching(pattern);

async function managerOn(url) {
  const nats = await connect({ servers: url });
  onTestFinished(() => nats.close());
  return jetstreamManager(nats);
}

const streamsOn = async (url) => (await managerOn(url)).streams;

describe('embedded', () => {
  test('an empty folder is in order, and stays empty', async () => {
    const { dir, pawl } = await folder();
    expect(await pawl('doctor')).toMatchObject({
      code: 0,
      stdout: like(/^ok +data-folder +\S+ has no store yet.*\nok +secrets +None is needed yet\.\n$/),
    });
    expect(await readdir(dir)).toEqual([]);
  });

  test('it names the missing secrets of the settings, the files and the store, and shows no value', async () => {
    const here = await folder();
    await here.write({
      'pawl.yaml':
        'definitions: [a.md]\ndefaults: { provider: openai, model: m, maxIterations: 1, secretRef: USUAL }',
      'a.md': spec('a', 'provider: anthropic\nmodel: m'),
      'b.md': spec('b', 'secretRef: OLD'),
      'b2.md': spec('b', 'secretRef: NEW'),
      'secrets/NEW': 'hunter2\n',
    });
    await here.pawl('publish', 'b.md');
    await here.pawl('publish', 'b2.md');

    expect(await doctor(here)).toEqual({
      code: 1,
      'data-folder': like(/^ok: .* holds a store that opens/),
      capacity: like(/^ok: Of the .* that the disk allows/),
      secrets: like(
        /defaults.secretRef.*PAWL_SECRET_USUAL.* a\..*ANTHROPIC_API_KEY.*fail.* b@2\..*PAWL_SECRET_NEW/s,
      ),
    });
    const keys = { PAWL_SECRET_USUAL: 'hunter2', ANTHROPIC_API_KEY: 'hunter2', PAWL_SECRETS_DIR: 'secrets' };
    expect(await doctor(here, keys)).toMatchObject({
      code: 0,
      secrets: 'ok: Nothing is missing for defaults.secretRef, a, b@2.',
    });
  });

  test("it names the missing secrets of a spec's headers and fallbacks", async () => {
    const here = await folder();
    const fields = 'headers: { x-team: { secretRef: TEAM } }\nfallbacks: [{ provider: gemini, model: g }]';
    await here.write({
      'pawl.yaml': 'definitions: [a.md]\ndefaults: { provider: openai, model: m, maxIterations: 1 }',
      'a.md': spec('a', fields),
    });
    expect((await doctor(here, { OPENAI_API_KEY: 'hunter2' })).secrets).toMatch(
      /PAWL_SECRET_TEAM.*fallback 1 of a\..*GEMINI_API_KEY/s,
    );
  });

  test('a damaged store, and a file in the place of the folder, fail', async () => {
    const here = await folder();
    await here.write({ '.pawl/pawl.db': 'Not a database. '.repeat(100), taken: '' });
    expect(await doctor(here)).toEqual({
      code: 1,
      'data-folder': like(/^fail: .*is not a Pawl database/),
      capacity: like(/^ok: /),
      secrets: 'unknown: Not checked, because the data-folder check failed.',
    });
    expect((await doctor(here, { PAWL_DATA_DIR: 'taken/data' }))['data-folder']).toMatch(
      /^fail: .*is a file/,
    );
  });

  test('beside a server, and through its gateway, it says what it cannot see', async () => {
    const here = await project({ a: spec('a') });
    const url = await readyUrl(here.start(['serve', 'all']));
    expect(await doctor(here)).toEqual({
      code: 0,
      'data-folder': expect.stringContaining(`served by the process at ${url}`),
      capacity: like(/^ok: /),
      secrets: like(/^ok: .*\nunknown: Another process has the store/),
    });
    expect(await doctor(here, { PAWL_URL: url })).toEqual({ code: 0, gateway: like(/^ok: .*\nunknown: /) });
  });
});

describe('on the mesh', () => {
  test('it warns of all that new servers lack, and makes no stream', async () => {
    const env = await mesh();
    const redis = new Redis(env.PAWL_REDIS_URL);
    await redis.config('SET', 'maxmemory-policy', 'allkeys-lru');
    redis.disconnect();

    expect(await doctor(await folder(env))).toMatchObject({
      code: 1,
      nats: like(/^ok: NATS is at \d/),
      replicas: like(/^warn: There are no streams yet/),
      sync: like(/^unknown: /),
      redis: like(/^warn: .*allkeys-lru/),
      workers: like(/^fail: No process runs the reducer .*fail: .* timer .*fail: .* inbox /s),
    });
    expect(await (await streamsOn(env.PAWL_NATS_URL)).names().next()).toEqual([]);
  });

  test('it sees which services run, and notices a killed worker and timer', async () => {
    const env = await mesh();
    const here = await project({ a: spec('a', 'allowedToolNamespaces: [till]') }, callThenAnswer, env);
    const tool = here.start(['serve', 'tool', 'timer']);
    const [url] = await Promise.all(
      [here.start(['serve', 'reducer', 'inbox', 'model', 'gateway']), tool].map(readyUrl),
    );
    expect(await doctor(here)).toMatchObject({
      code: 0,
      replicas: like(/^warn: Every stream has fewer than 3 replicas/),
      redis: like(/^ok: /),
      clock: like(/^ok: /),
      relay: like(/^ok: /),
      streams: like(/^ok: /),
      capacity: like(/^ok: .* that the server allows/),
      workers: 'ok: Running: gateway, inbox, model, reducer, timer, tool.',
    });

    await tool.kill('SIGKILL');
    await here.start(['run', 'a', '--prompt', 'Pay.'], { PAWL_URL: url }).shows('till:pay');

    expect(await doctor(here)).toMatchObject({
      code: 1,
      workers: like(
        /fail: No process runs the timer .*warn: No process serves tool.till. Jobs waiting: 1\./s,
      ),
    });
    const advice = 'tool.till: no worker takes its jobs. Start one: pawl serve tool --namespaces till';
    const [{ id }] = (await here.json('runs', 'list')).items;
    expect((await here.pawl('runs', 'show', id)).stdout).toContain(advice);
    expect((await here.pawl('fleet')).stdout).toContain(advice);
  });

  test('it reports a clock that is ahead, a relay that is behind, and one that is missing', async () => {
    const env = await mesh();
    const here = await project({ a: spec('a') }, callThenAnswer, env);
    await here.write({ 'ahead.cjs': 'const { now } = Date; Date.now = () => now() + 90_000;' });
    const reducer = here.start(['serve', 'reducer']);
    await readyUrl(reducer);
    await reducer.kill('SIGTERM');
    await here.write({ 'pawl.yaml': 'leaseSeconds: 1' });
    const manager = await managerOn(env.PAWL_NATS_URL);
    await manager.jetstream().publish('pawl.journal.v2.run.r1', '{}');

    await expect
      .poll(() => doctor(here, { NODE_OPTIONS: '--require ./ahead.cjs' }), { timeout: 50_000 })
      .toMatchObject({
        clock: like(/^warn: This machine's clock is \d\d s ahead of that of NATS/),
        relay: like(/^warn: The relay is \d+ s behind\. Entries waiting: [1-9]/),
      });
    await manager.consumers.delete('PAWL_JOURNAL', 'relay');
    expect((await doctor(here)).relay).toMatch(/^fail: The journal has no consumer named relay/);
  }, 90_000);

  test('it does not upgrade a journal of release 0.1.0', async () => {
    const env = await mesh();
    const streams = await streamsOn(env.PAWL_NATS_URL);
    await streams.add({ name: 'PAWL_JOURNAL', subjects: ['pawl.journal.>'] });
    expect((await doctor(await folder(env))).relay).toMatch(/^warn: The journal is that of release 0\.1\.0/);
    expect(await streams.list().next()).toMatchObject([{ config: { subjects: ['pawl.journal.>'] } }]);
  });

  test('it warns of a store that fills up, and fails when starts and then writes are refused', async () => {
    const env = await mesh({ config: 'jetstream { max_file_store: 32MB }' });
    const here = await folder(env);
    await readyUrl(here.start(['serve', 'reducer']));
    const manager = await managerOn(env.PAWL_NATS_URL);
    await manager.streams.add({ name: 'OTHER', subjects: ['other'] });
    const fillTo = async (mebibytes) => {
      while ((await manager.getAccountInfo()).storage <= mebibytes * 2 ** 20)
        await manager.jetstream().publish('other', new Uint8Array(2 ** 19));
      return (await doctor(here)).capacity;
    };

    expect(await fillTo(22)).toMatch(/^warn: .* the server allows.*starts are refused.*max_file_store/s);
    expect(await fillTo(27)).toMatch(/^fail: The store is nearly full/);
    expect(await fillTo(32)).toMatch(/^fail: The store is full/);
  });

  test('it fails for a setting that loses records and for an overlapping stream, as a service does', async () => {
    const env = await mesh();
    const here = await folder(env);
    const streams = await streamsOn(env.PAWL_NATS_URL);
    await streams.add({ name: 'AUDIT', subjects: ['agent.>'] });
    await streams.add({ name: 'PAWL_BLOBS', subjects: ['pawl.blob.>'], max_bytes: 2 ** 20 });

    expect((await doctor(here)).streams).toMatch(
      /^fail: PAWL_BLOBS has a limit with "discard: old".*--discard new.*\nfail: The stream AUDIT overlaps/s,
    );
    const { code, stdout, stderr } = await here.pawl('serve', 'reducer');
    expect([code, stdout + stderr]).toEqual([2, expect.stringContaining('PAWL_BLOBS has a limit')]);
  });

  test('a server that is too old fails, with the version that is needed', async () => {
    const info = JSON.stringify({ version: '2.11.9', proto: 1, jetstream: true, max_payload: 2 ** 20 });
    const old = createServer((socket) =>
      socket
        .on('error', () => undefined)
        .on('data', () => socket.write('PONG\r\n'))
        .write(`INFO ${info}\r\n`),
    ).listen(0, '127.0.0.1');
    onTestFinished(() => void old.close());
    await once(old, 'listening');
    const env = { ...(await mesh()), PAWL_NATS_URL: `nats://127.0.0.1:${old.address().port}` };
    expect((await doctor(await folder(env))).nats).toBe(
      'fail: NATS 2.11.9 is too old. Pawl needs 2.14 or later.',
    );
  });

  test.each([
    ['sync_interval: always', /^ok: n1 syncs every write\.$/],
    ['sync_interval: "5s"', /^warn: n1 syncs every 5 s/],
  ])('with %s, only the monitoring port tells', async (setting, verdict) => {
    const port = await lastingPort();
    const config = `server_name: n1\nhttp: "127.0.0.1:${port}"\njetstream { ${setting} }`;
    const here = await folder(await mesh({ config }));

    const [blind, seeing] = await Promise.all([
      doctor(here),
      doctor(here, {}, '--nats-monitor', `http://127.0.0.1:${port}`),
    ]);

    expect(blind).toMatchObject({ nats: like(/^ok: /), sync: like(/^unknown: .* n1\..*--nats-monitor/s) });
    expect(seeing.sync).toMatch(verdict);
  });

  test('on a cluster it finds the one stream with too few replicas, and each server that it was not shown', async () => {
    const [cluster, redis] = await Promise.all([startNatsCluster(), startRedis()]);
    onTestFinished(() => Promise.all([cluster.stop(), redis.stop()]));
    const here = await folder({ PAWL_NATS_URL: cluster.url, PAWL_REDIS_URL: redis.url });
    const server = here.start(['serve', 'reducer', 'inbox']);
    await expect.poll(() => server.seen.stdout, { timeout: 50_000 }).toContain('"ready"');
    const nobody = `http://127.0.0.1:${await freePort()}`;

    const { replicas, sync } = await doctor(here, {}, '--nats-monitor', nobody);
    expect(replicas).toBe('ok: Every stream has at least 3 replicas.');
    expect(sync).toMatch(/^fail: .*ECONNREFUSED.*\nunknown: .* on nats-\d, nats-\d, nats-\d\./s);

    await (await streamsOn(cluster.nodes[0].url)).update('PAWL_TIMERS', { num_replicas: 1 });
    await expect
      .poll(async () => (await doctor(here)).replicas)
      .toMatch(/^warn: PAWL_TIMERS has fewer than 3/);
  }, 90_000);

  test('servers that are down fail once each, without their passwords', async () => {
    const address = `ana:hunter2@127.0.0.1:${await freePort()}`;
    const report = await doctor(await folder(), {
      PAWL_NATS_URL: `nats://${address}`,
      PAWL_REDIS_URL: `redis://${address}`,
    });
    expect(report).toMatchObject({
      code: 1,
      nats: like(/^fail: Cannot use NATS/),
      redis: like(/^fail: Redis at .* is unavailable/),
      workers: 'unknown: Not checked, because the nats check failed.',
    });
    expect(JSON.stringify(report)).not.toContain('hunter2');
  });
});
