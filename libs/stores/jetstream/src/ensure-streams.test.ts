import { EMPTY_LOG } from '@pawl/ports';
import { lastingPort } from '@pawl/servers';
import { describe, expect, test } from 'vitest';
import { account, cluster, KIB, MIB, open, operator, server } from './broker.fixture.ts';
import { ensureStreams } from './ensure-streams.ts';
import { STREAM_NAMES, wantedStreams } from './streams.ts';

const refusal = (text) => ({ code: 'INVALID_CONFIG', message: expect.stringContaining(text) });
const configsOn = async (url) =>
  (await (await operator(url)).streams.list().next()).map(({ config }) => config);
const sizesOn = async (url) =>
  Object.fromEntries((await configsOn(url)).map((each) => [each.name, each.max_bytes]));
const sum = (sizes) => Object.values(sizes).reduce((total, size) => total + size);

test('services that make the streams at the same moment all get the same ones', async () => {
  const { url } = await server();
  const managers = await Promise.all([1, 2, 3].map(() => operator(url)));
  const made = await Promise.all(managers.map((manager) => ensureStreams(manager, {})));
  expect(new Set(made.map((streams) => streams.get('PAWL_JOURNAL').config.description)).size).toBe(1);
});

describe('settings that lose records', () => {
  test('a journal that an operator gave a size refuses new entries, and keeps its oldest', async () => {
    const { url } = await server();
    const { journal } = await open(url);
    await journal.commit('store.definitions', EMPTY_LOG, Uint8Array.of(1), []);
    await (await operator(url)).streams.update('PAWL_JOURNAL', { max_bytes: 64 * KIB });

    await journal.commit('run.r1', EMPTY_LOG, new Uint8Array(40 * KIB), []);
    await expect(journal.commit('run.r2', EMPTY_LOG, new Uint8Array(40 * KIB), [])).rejects.toMatchObject({
      code: 'UNAVAILABLE',
      message: 'NATS is full: maximum bytes exceeded.',
    });
    expect((await journal.read('store.definitions', EMPTY_LOG)).entries).toHaveLength(1);
    await expect(open(url)).resolves.toBeDefined();
  });

  test('streams that would discard their oldest messages, but have no limit yet, are changed', async () => {
    const { url } = await server();
    await open(url);
    const { streams } = await operator(url);
    for (const name of ['PAWL_JOURNAL', 'PAWL_BLOBS', 'PAWL_TIMERS', 'PAWL_INTAKE', 'PAWL_DEAD_LETTERS'])
      await streams.update(name, { discard: 'old' });

    await open(url);
    const discardOld = (await configsOn(url)).filter(({ discard }) => discard === 'old');
    expect(discardOld.map(({ name }) => name)).toEqual(['PAWL_ROSTER', 'PAWL_STATE']);
  });

  test.each([
    ['PAWL_JOURNAL', { max_bytes: MIB, discard: 'old' }, 'nats stream edit PAWL_JOURNAL --discard new'],
    ['PAWL_INTAKE', { max_msgs: 10, discard: 'old' }, 'nats stream edit PAWL_INTAKE --discard new'],
    ['PAWL_BLOBS', { max_age: 1e15 }, 'PAWL_BLOBS has a max_age'],
    ['PAWL_JOURNAL', { max_msgs_per_subject: 5 }, 'PAWL_JOURNAL has a max_msgs_per_subject'],
    ['PAWL_TIMERS', { storage: 'memory' }, 'PAWL_TIMERS has "storage: memory"'],
    ['PAWL_JOURNAL', { retention: 'interest' }, 'PAWL_JOURNAL has a retention'],
    ['PAWL_TOOL', { persist_mode: 'async' }, 'PAWL_TOOL has "persist_mode: async"'],
  ])('%s with %j stops a start, which changes nothing', async (name, settings, advice) => {
    const { url } = await server();
    const { subjects } = wantedStreams().find((wanted) => wanted.name === name);
    await (await operator(url)).streams.add({ name, subjects, ...settings });
    const before = await configsOn(url);

    await expect(open(url)).rejects.toMatchObject(refusal(advice));
    expect(await configsOn(url)).toEqual(before);
  });

  test('one that is made while Pawl runs is reported, and does not stop the reducer', async () => {
    const { url } = await server();
    const broker = await open(url);
    await (await operator(url)).streams.update('PAWL_BLOBS', { max_age: 1e15 });

    await broker.relay.maintain();
    expect(await broker.lossySettings()).toEqual([expect.stringContaining('PAWL_BLOBS has a max_age')]);
  });
});

describe('sizes', () => {
  test('maxBytes is divided among all streams, and a new value raises their sizes but never lowers them', async () => {
    const { url } = await server();
    await open(url, { maxBytes: 200 * MIB });
    expect(Object.keys(await sizesOn(url)).sort()).toEqual(STREAM_NAMES.toSorted());
    expect(sum(await sizesOn(url))).toBe(200 * MIB);

    await open(url, { maxBytes: 400 * MIB });
    const broker = await open(url, { maxBytes: 100 * MIB });
    expect(sum(await sizesOn(url))).toBe(400 * MIB);
    expect((await broker.capacity()).limits).toContainEqual(
      expect.objectContaining({ name: 'PAWL_JOURNAL', limitBytes: 45 * MIB }),
    );
  });

  test.each([
    ['max_file: 400MB', undefined, 200 * MIB],
    ['max_file: 400MB', 400 * MIB, 400 * MIB],
    ['max_file: 400MB, store_max_stream_bytes: 1MB', undefined, 13 * MIB],
    ['max_streams: 20', 200 * MIB, 200 * MIB],
  ])('an account that requires sizes works, with %s and maxBytes %s', async (limits, maxBytes, total) => {
    const { url } = await server(account(`max_bytes_required: true, ${limits}`));
    const [broker] = await Promise.all([1, 2, 3].map(() => open(url, { maxBytes })));
    await broker.relay.maintain();

    expect(await broker.journal.commit('run.r1', EMPTY_LOG, Uint8Array.of(1), [])).toBeDefined();
    expect(sum(await sizesOn(url))).toBe(total);
  });

  test('a maxBytes that the server cannot reserve, or too few streams, stops a start', async () => {
    const small = await server('jetstream { max_file_store: 10MB }');
    await expect(open(small.url, { maxBytes: 100 * MIB })).rejects.toMatchObject(refusal('streams.maxBytes'));
    const few = await server(account('max_streams: 3'));
    await expect(open(few.url)).rejects.toMatchObject(refusal("13 of the account's max_streams"));
  });
});

test("a stream that overlaps Pawl's subjects stops a start, with its name", async () => {
  const { url } = await server();
  await (await operator(url)).streams.add({ name: 'AUDIT', subjects: ['agent.>'] });
  await expect(open(url)).rejects.toMatchObject(refusal('The stream AUDIT overlaps agent.'));
});

test('a leaf node without JetStream reaches it in a domain, and says so when it has none', async () => {
  const address = `127.0.0.1:${await lastingPort()}`;
  await server(`jetstream { domain: hub }\nleafnodes { listen: "${address}" }`);
  const leaf = await server(`leafnodes { remotes: [{ url: "nats-leaf://${address}" }] }`, {
    hasJetStream: false,
  });

  const broker = await open(leaf.url, { domain: 'hub' });
  await broker.relay.maintain();
  let head = EMPTY_LOG;
  for (let n = 0; n < 10; n++) head = await broker.journal.commit('run.r1', head, Uint8Array.of(n), []);
  expect((await broker.journal.read('run.r1', EMPTY_LOG)).entries).toHaveLength(10);
  await broker.dispatch([{ kind: 'job', queue: 'tool.crm', key: 'k', body: Uint8Array.of(1) }]);
  for await (const lease of broker.queues.source('tool.crm').pull(1, new AbortController().signal))
    lease.ack();
  await expect.poll(() => broker.queues.holds('tool.crm', 'k')).toBe(false);

  await expect(open(leaf.url)).rejects.toMatchObject(refusal('PAWL_NATS_DOMAIN'));
});

test('three servers keep three replicas unless told otherwise, and a lost stream gets as many as the journal', async () => {
  const { url } = await cluster();
  const broker = await open(url);
  const replicas = async () => (await configsOn(url)).map(({ num_replicas }) => num_replicas);
  expect(await replicas()).toEqual(STREAM_NAMES.map(() => 3));

  const { streams } = await operator(url);
  await streams.update('PAWL_JOURNAL', { num_replicas: 1 });
  await streams.delete('PAWL_TOOL');
  await expect.poll(() => broker.relay.maintain().then(() => true)).toBe(true);
  expect((await streams.info('PAWL_TOOL')).config.num_replicas).toBe(1);
});
