import { EMPTY_LOG, exhaustedLimit, RETENTION_LOG } from '@pawl/ports';
import { describe, expect, test } from 'vitest';
import { account, cluster, KIB, MIB, open, operator, server } from './broker.fixture.ts';

const NEVER = new AbortController().signal;
const limitOf = async (broker, name) => (await broker.capacity()).limits.find((limit) => limit.name === name);

/** Commits runs, each smaller than the last that was refused, until not even an empty one fits. */
async function fill({ journal }) {
  const runs = [];
  for (let [bytes, tries] = [512 * KIB, 0]; bytes >= 1; tries++) {
    const log = `run.r${tries}`;
    try {
      runs.push({ log, head: await journal.commit(log, EMPTY_LOG, new Uint8Array(bytes), []) });
    } catch (error) {
      expect(error).toMatchObject({ code: 'UNAVAILABLE', message: expect.stringContaining('NATS is full') });
      bytes = Math.floor(bytes / 4);
    }
  }
  return runs;
}

describe.each([
  ['server', 'jetstream { max_file_store: 16MB }', {}],
  ['account', account('max_file: 16MB'), {}],
  ['PAWL_JOURNAL', undefined, { maxBytes: (16 * MIB) / 0.45 }],
])('the limit of the %s', (name, config, options) => {
  test('is known to every process once a reducer has run', async () => {
    const { url } = await server(config);
    const [reducer, gateway] = [await open(url, options), await open(url, options)];
    await reducer.relay.maintain();
    await reducer.relay.maintain();

    expect((await limitOf(gateway, name)).limitBytes / (16 * MIB)).toBeCloseTo(1, 1);
    expect(exhaustedLimit(await gateway.capacity())).toBeUndefined();
  });

  test('is an outage once it is reached, under which a reducer starts, and runs expire', async () => {
    const { url } = await server(config);
    const broker = await open(url, options);
    await broker.relay.maintain();
    const runs = await fill(broker);
    expect(exhaustedLimit(await broker.capacity()).name).toBe(name);

    const { journal, relay } = await open(url, options);
    await relay.maintain();
    const stopping = new AbortController();
    const relayed = (async () => {
      while (!stopping.signal.aborted)
        for await (const lease of relay.source.pull(100, stopping.signal)) lease.ack();
    })();
    expect(await journal.commit(RETENTION_LOG, EMPTY_LOG, new Uint8Array(200), [])).toBeDefined();
    for (const { log, head } of runs) {
      await expect.poll(() => journal.retire(log, head, new Uint8Array(20))).toBe(true);
      await journal.erase(log, NEVER);
    }
    stopping.abort();
    await relayed;

    await expect.poll(() => broker.capacity()).toMatchObject({ refusesWrites: false });
    expect(exhaustedLimit(await broker.capacity())).toBeUndefined();
    expect(await journal.commit('run.new1', EMPTY_LOG, new Uint8Array(512 * KIB), [])).toBeDefined();
  });
});

test("asking for the server's limit changes no stream, and a roomy store gets no padding", async () => {
  const { url } = await server('jetstream { max_file_store: 20GB }');
  const broker = await open(url);
  const { streams } = await operator(url);
  const before = (await streams.info('PAWL_ROSTER')).config;
  await broker.relay.maintain();

  expect((await limitOf(broker, 'server')).limitBytes / (20 * 1024 * MIB)).toBeCloseTo(1, 1);
  expect((await streams.info('PAWL_ROSTER')).config).toEqual(before);
  expect((await streams.info('PAWL_JOURNAL')).state.bytes).toBe(0);
});

test("a cluster's limit is that of one server, and counts one replica", async () => {
  const broker = await open((await cluster({ max_file_store: 64 * MIB })).url);
  await expect.poll(() => broker.relay.maintain().then(() => true)).toBe(true);
  const before = await limitOf(broker, 'server');
  await broker.blobs.put('r1.large', new Uint8Array(4 * MIB));

  expect(before.limitBytes / (64 * MIB)).toBeCloseTo(1, 1);
  expect(((await limitOf(broker, 'server')).usedBytes - before.usedBytes) / MIB).toBeCloseTo(4, 1);
});

test('writes stop short of the limit of a cluster, which would then have no leader, and expiry makes room', async () => {
  const { url } = await cluster({ max_file_store: 32 * MIB });
  const { journal, relay, blobs, capacity } = await open(url);
  await expect.poll(() => relay.maintain().then(() => true)).toBe(true);
  const head = await journal.commit('run.r1', EMPTY_LOG, Uint8Array.of(1), []);
  for await (const lease of relay.source.pull(1, NEVER)) lease.ack();
  await blobs.put('r1.large', new Uint8Array(29 * MIB));

  await relay.maintain();
  await expect.poll(capacity).toMatchObject({ refusesWrites: true });
  await expect(blobs.put('r2.large', new Uint8Array(2 * MIB))).rejects.toThrow('NATS is full');
  await expect(journal.commit('run.r2', EMPTY_LOG, Uint8Array.of(1), [])).rejects.toThrow('NATS is full');

  expect(await journal.retire('run.r1', head, Uint8Array.of(1))).toBe(true);
  await journal.erase('run.r1', NEVER);
  await relay.maintain();
  await expect.poll(() => journal.commit('run.r2', EMPTY_LOG, Uint8Array.of(1), [])).toBeDefined();
});

test('a server that another account has filled refuses writes, and is still ready', async () => {
  const users =
    'A { jetstream: enabled, users: [{ user: a, password: a }] }, B { jetstream: enabled, users: [{ user: b, password: b }] }';
  const { url, port } = await server(
    `jetstream { max_file_store: 8MB }\naccounts { ${users} }\nno_auth_user: b`,
  );
  const broker = await open(`nats://a:a@127.0.0.1:${port}`);
  const other = await operator(url);
  await other.streams.add({ name: 'OTHER', subjects: ['other'] });
  for (let n = 0; n < 16; n++) await other.jetstream().publish('other', new Uint8Array(512 * KIB));

  await expect.poll(() => broker.capacity()).toMatchObject({ refusesWrites: true });
  expect(broker.isReady()).toBe(true);
  await other.streams.purge('OTHER');
  await expect.poll(() => broker.capacity()).toMatchObject({ refusesWrites: false });
});

test('trying again and again to store a value that does not fit takes no more room', async () => {
  const { url } = await server(account('max_file: 4MB'));
  const broker = await open(url);
  await broker.blobs.put('r1.other', new Uint8Array(2 * MIB));
  const put = () =>
    expect(broker.blobs.put('r1.large', new Uint8Array(3 * MIB))).rejects.toThrow('NATS is full');
  await put();
  const { streams } = await operator(url);
  await streams.purge('PAWL_BLOBS', { filter: 'pawl.blob.r1.other.0' });

  for (let n = 0; n < 3; n++) await put();
  const { subjects } = (await streams.info('PAWL_BLOBS', { subjects_filter: 'pawl.blob.r1.large.*' })).state;
  expect(Object.values(subjects)).toEqual([1, 1, 1, 1]);
});
