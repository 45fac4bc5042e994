import { inspect } from 'node:util';
import { Unavailable } from '@pawl/ports';
import { freePort, startRedis, type Server } from '@pawl/servers';
import { Redis } from 'ioredis';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { indexContract } from '../../../protocol/ports/src/index-contract.fixture.ts';
import { listing, spending, task } from '../../../protocol/ports/src/listing.fixture.ts';
import { openRedisIndex } from './index.ts';

let shared: Server;
beforeAll(async () => {
  shared = await startRedis();
  return () => shared.stop();
});

function open(url: string, journalId = async () => 'journal') {
  const logged: { level: string; fields: object }[] = [];
  const at = (level: string) => (fields: object) => logged.push({ level, fields });
  const index = openRedisIndex({
    url,
    journalId,
    log: { info: at('info'), warn: at('warn'), error: at('error') },
  });
  onTestFinished(() => index.close());
  return { index, logged, levels: () => logged.map(({ level }) => level) };
}

/** A server for one test to disturb, and a client of its own. */
async function ownServer() {
  const server = await startRedis();
  const admin = new Redis(server.url).on('error', () => {});
  onTestFinished(async () => {
    admin.disconnect();
    await server.stop();
  });
  const stat = async (name: string) => Number(new RegExp(`${name}:(\\d+)`).exec(await admin.info())![1]);
  return { server, admin, stat };
}

indexContract('Redis', async () => {
  const id = crypto.randomUUID();
  const reopen = async () => open(shared.url, async () => id).index;
  return { index: await reopen(), reopen, dispose: async () => {} };
});

describe('keys', () => {
  test('each journal has an index of its own', async () => {
    let id = 'old';
    const { index } = open(shared.url, async () => id);
    await index.apply('', '1', [listing('a', {}, [task('a.t')])]);

    id = 'new';
    expect(await index.cursor()).toBe('');
    expect((await index.runs({ limit: 5 })).items).toEqual([]);
    expect((await index.tasks({ limit: 5 })).items).toEqual([]);
    id = 'old';
    expect(await index.cursor()).toBe('1');
  });

  test("every key has the journal's hash tag, and none expires", async () => {
    const { server, admin } = await ownServer();
    await open(server.url).index.apply('', '1', [
      listing('a', { conversationId: '{x}' }, [task('a.t', ['ops'])]),
    ]);

    const keys = await admin.keys('*');
    expect(keys.length).toBeGreaterThan(0);
    for (const key of keys) {
      expect(key).toMatch(/^pawl:\{journal\}:/);
      expect(await admin.ttl(key)).toBe(-1);
    }
  });

  test('the index is one key, in which nothing of a delisted run is left', async () => {
    const { server, admin } = await ownServer();
    const { index } = open(server.url);
    const fields = { context: { tenant: 'acme' }, startedBy: 'ada' };
    await index.apply('', '1', [
      { ...spending('a', 5, fields), tasks: [task('a.t', ['ops'])], watches: ['w'] },
    ]);
    await index.apply('1', '2', [spending('a', 9, { ...fields, status: 'completed' })]);
    expect(await admin.keys('*')).toEqual(['pawl:{journal}:index']);

    await index.apply('2', '3', [{ expired: 'a' }]);
    expect(await admin.zrangebylex('pawl:{journal}:index', '-', '+')).toEqual(['C3']);
  });

  test("release 0.1.0's index is deleted, and no other key", async () => {
    const { server, admin } = await ownServer();
    const lists = Array.from({ length: 2500 }, (_, n) => `runs:conversation:"${n}"`);
    const old = ['cursor', 'summaries', 'places', 'runs', 'tasks:"ops"', 'watchers:"x"', ...lists];
    const kept = ['pawl:{journal}:quotas:epoch', 'pawl:{other}:runs', 'runs'];
    await admin.mset([...old.map((name) => `pawl:{journal}:${name}`), ...kept].flatMap((key) => [key, 'x']));

    expect(await open(server.url).index.cursor()).toBe('');
    expect((await admin.keys('*')).sort()).toEqual(kept);
  });

  test('an emptied Redis starts over, and refuses a batch that was under way', async () => {
    const { server, admin } = await ownServer();
    const { index } = open(server.url);
    await index.apply('', '1', [listing('a')]);
    await admin.flushall();
    await index.apply('1', '2', [listing('b')]);

    expect(await index.cursor()).toBe('');
    expect((await index.runs({ limit: 5 })).items).toEqual([]);
  });

  test('a page takes no more commands among thousands of runs than among a few', async () => {
    const { server, stat } = await ownServer();
    const { index } = open(server.url);
    const commands = async () => {
      const before = await stat('total_commands_processed');
      for (const query of [
        {},
        { status: 'running' },
        { code: 'RARE' },
        { status: 'running', ref: 'rare' },
        { status: 'failed', ref: 'steady' },
        { context: { tenant: 'acme' } },
        { status: 'failed', context: { tenant: 'acme' } },
      ] as const) {
        await index.runs({ ...query, limit: 2 });
      }
      return (await stat('total_commands_processed')) - before;
    };
    const runs = (name: string, length: number) =>
      Array.from({ length }, (_, n) => listing(`${name}${n}`, { context: { tenant: 'acme' } }));

    await index.apply('', '1', [listing('a', { ref: 'rare@1' }), ...runs('few', 5)]);
    const amongFew = await commands();
    await index.apply('1', '2', [
      ...runs('many', 1200),
      ...Array.from({ length: 50 }, (_, n) => listing(`failed${n}`, { status: 'failed' })),
      ...Array.from({ length: 50 }, (_, n) => listing(`steady${n}`, { ref: 'steady@1' })),
    ]);
    expect(await commands()).toBe(amongFew);
  });
});

describe('outages', () => {
  test('every method is unavailable until Redis first starts', async () => {
    const port = await freePort();
    const { index, levels } = open(`redis://127.0.0.1:${port}`);
    for (const call of [
      index.cursor(),
      index.apply('', '1', []),
      index.runs({ limit: 1 }),
      index.tasks({ limit: 1 }),
    ].map((promise) => promise.catch((error) => error))) {
      expect(await call).toBeInstanceOf(Unavailable);
      expect((await call).message).toContain('ECONNREFUSED');
    }

    const server = await startRedis({ port });
    onTestFinished(() => server.stop());
    await expect.poll(() => index.cursor()).toBe('');
    expect(levels()).toEqual(['warn', 'info']);
  });

  test('a write made while Redis is down is never sent, and each outage is logged once', async () => {
    const { server } = await ownServer();
    const { index, levels } = open(server.url);
    await index.apply('', '1', []);
    for (let outage = 0; outage < 2; outage++) {
      await server.kill();
      await expect(index.apply('1', '2', [])).rejects.toThrow(Unavailable);
      await server.restart();
      await expect.poll(() => index.cursor()).toBe('1');
    }
    expect(levels()).toEqual(['warn', 'info', 'warn', 'info']);
  });

  test('a frozen Redis is unavailable, to old and new connections, until it thaws', async () => {
    const { server, stat } = await ownServer();
    const { index, levels } = open(server.url);
    await index.cursor();
    const pid = await stat('process_id');

    process.kill(pid, 'SIGSTOP');
    await expect(index.cursor()).rejects.toThrow(Unavailable);
    await expect(open(server.url).index.cursor()).rejects.toThrow(Unavailable);
    process.kill(pid, 'SIGCONT');

    await expect.poll(() => index.cursor()).toBe('');
    expect(levels()).toEqual(['warn', 'info']);
  });

  test('a full Redis refuses a batch whole, and says why', async () => {
    const { server, admin } = await ownServer();
    const { index } = open(server.url);
    await index.apply('', '1', [listing('a')]);
    await admin.config('SET', 'maxmemory', '1');

    await expect(index.apply('1', '2', [listing('a', { status: 'failed' })])).rejects.toThrow(
      /unavailable.*OOM/,
    );
    expect(await index.cursor()).toBe('1');
    expect((await index.runs({ status: 'running', limit: 5 })).items).toHaveLength(1);
  });

  test('closing is no outage', async () => {
    const { index, logged } = open(shared.url);
    await index.cursor();
    await index.close();
    await expect(index.cursor()).rejects.toThrow(Unavailable);
    expect(logged).toEqual([]);
  });
});

describe('credentials', () => {
  test('a wrong password is reported once over many retries, and never shown', async () => {
    const { server, admin, stat } = await ownServer();
    await admin.config('SET', 'requirepass', 'right/one');
    expect(await open(`redis://:right%2Fone@127.0.0.1:${server.port}`).index.cursor()).toBe('');

    const { index, logged } = open(`redis://:hunter2@127.0.0.1:${server.port}`);
    const error = await index.cursor().catch((thrown) => thrown);
    await expect.poll(() => stat('total_connections_received')).toBeGreaterThan(5);

    expect(error.message).toContain('WRONGPASS');
    expect(logged).toHaveLength(1);
    expect(inspect([error, logged], { depth: null })).not.toContain('hunter2');
  });

  test.each(['12/hunter2', '12#hunter2', '12?hunter2', 'x/hunter2', 'hunter2%'])(
    'a URL with the unencoded password %s is refused without showing it',
    async (password) => {
      const error = await (async () =>
        open(`redis://localhost:${password}@127.0.0.1:${shared.port}`))().catch((thrown) => thrown);
      expect(error.message).toContain('Percent-encode');
      expect(inspect(error)).not.toContain('hunter2');
    },
  );
});
