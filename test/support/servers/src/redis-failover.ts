import { readFileSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { TlsFiles } from '@pawl/ports';
import { Redis } from 'ioredis';
import { lastingPort } from './free-port.ts';
import { launch } from './launch.ts';
import { installed } from './locate.ts';
import { portArgs, startRedis } from './redis.ts';
import { startServer, type Server } from './server.ts';

const SLOTS = 16_384;
const PRIMARIES = 3;
const SENTINELS = 3;
/** How long a server may be silent before the others take it for dead. */
const DOWN_AFTER_MS = '1500';
const SETTLE_MS = 60_000;
/** Every server announces this name, which is the one in the tests' certificates. */
const HOST = 'localhost';
const REPLICATION = [
  '--replica-announce-ip',
  HOST,
  '--repl-diskless-sync-delay',
  '0',
  '--repl-ping-replica-period',
  '1',
];

/** Several Redis servers that replace a primary which is lost. */
export interface RedisGroup {
  /** As `PAWL_REDIS_URL` takes it. */
  readonly url: string;
  /** The servers that hold data. */
  readonly servers: readonly Server[];
  readonly sentinels: readonly Server[];
  /** Sends one command to one server. */
  ask(server: Server, command: string, ...args: (string | number)[]): Promise<unknown>;
  stop(): Promise<void>;
}

interface Options {
  /** Of every server, and every sentinel. */
  readonly password: string;
  readonly tls?: Required<TlsFiles>;
}

/** Three primaries, each with a replica. */
export function startRedisCluster(options: Options): Promise<RedisGroup> {
  return startGroup(options, async ({ servers, ask }) => {
    const buses = await Promise.all(Array.from({ length: 2 * PRIMARIES }, lastingPort));
    for (const bus of buses) {
      const cluster = ['--cluster-enabled', 'yes', '--cluster-port', String(bus)];
      const timing = ['--cluster-node-timeout', DOWN_AFTER_MS, '--cluster-replica-validity-factor', '0'];
      const named = ['--cluster-announce-hostname', HOST, '--cluster-preferred-endpoint-type', 'hostname'];
      servers.push(await startMember(options, [...cluster, ...timing, ...named]));
    }
    for (const [at, server] of servers.entries()) {
      await ask(server, 'cluster', 'set-config-epoch', at + 1);
      const [first = 0, next = 0] = [at, at + 1].map((part) => Math.floor((part * SLOTS) / PRIMARIES));
      if (at < PRIMARIES) await ask(server, 'cluster', 'addslotsrange', first, next - 1);
      for (const [other, { port }] of servers.slice(0, at).entries())
        await ask(server, 'cluster', 'meet', '127.0.0.1', port, buses[other] ?? 0);
    }
    for (const [at, replica] of servers.slice(PRIMARIES).entries()) {
      const id = String(await ask(servers[at] ?? replica, 'cluster', 'myid'));
      await until(async () => String(await ask(replica, 'cluster', 'nodes')).includes(id));
      await ask(replica, 'cluster', 'replicate', id);
    }
    for (const server of servers) {
      await until(async () => String(await ask(server, 'cluster', 'info')).includes('cluster_state:ok'));
      await until(
        async () => String(await ask(server, 'cluster', 'nodes')).match(/slave/g)?.length === PRIMARIES,
      );
      await until(async () =>
        /state=online|link_status:up/.test(String(await ask(server, 'info', 'replication'))),
      );
    }
    return urlOf('cluster', options, servers);
  });
}

/** A primary called `pawl`, its replica, and three sentinels. */
export function startRedisSentinels(options: Options): Promise<RedisGroup> {
  return startGroup(options, async ({ servers, sentinels, ask }) => {
    const primary = await startMember(options, []);
    servers.push(primary, await startMember(options, ['--replicaof', HOST, String(primary.port)]));
    await until(async () => String(await ask(primary, 'info', 'replication')).includes('state=online'));
    while (sentinels.length < SENTINELS) sentinels.push(await startSentinel(primary, options));
    for (const sentinel of sentinels) {
      const known = `slaves=1,sentinels=${SENTINELS}`;
      await until(async () => String(await ask(sentinel, 'info', 'sentinel')).includes(known));
    }
    const password = encodeURIComponent(options.password);
    return `${urlOf('sentinel', options, sentinels)}/pawl?sentinelPassword=${password}`;
  });
}

async function startGroup(
  { password, tls }: Options,
  build: (group: { servers: Server[]; sentinels: Server[]; ask: RedisGroup['ask'] }) => Promise<string>,
): Promise<RedisGroup> {
  const [servers, sentinels]: [Server[], Server[]] = [[], []];
  const [ca, cert, key] = [tls?.caFile, tls?.certFile, tls?.keyFile].map(
    (file) => file && readFileSync(file),
  );
  const ask: RedisGroup['ask'] = async ({ port }, command, ...args) => {
    const once = {
      protocol: 2,
      retryStrategy: () => null,
      enableReadyCheck: false,
      disconnectTimeout: 0,
    } as const;
    const redis = new Redis({ ...once, host: HOST, port, password, tls: tls && { ca, cert, key } });
    // The command fails too, and says why.
    redis.on('error', () => undefined);
    return redis.call(command, args).finally(() => redis.disconnect());
  };
  const stop = async (): Promise<void> => {
    await Promise.all([...sentinels, ...servers].map((server) => server.stop()));
  };
  try {
    return { url: await build({ servers, sentinels, ask }), servers, sentinels, ask, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

async function startMember({ password, tls }: Options, args: string[]): Promise<Server> {
  const secured = ['--requirepass', password, '--masterauth', password, ...peerTls(tls)];
  return startRedis({ port: await lastingPort(), tls, args: [...REPLICATION, ...secured, ...args] });
}

async function startSentinel(primary: Server, { password, tls }: Options): Promise<Server> {
  const config = [
    `requirepass "${password}"`,
    'sentinel resolve-hostnames yes',
    'sentinel announce-hostnames yes',
    `sentinel announce-ip ${HOST}`,
    `sentinel monitor pawl ${HOST} ${primary.port} 2`,
    `sentinel auth-pass pawl "${password}"`,
    `sentinel down-after-milliseconds pawl ${DOWN_AFTER_MS}`,
    'sentinel failover-timeout pawl 4000',
  ];
  return startServer('redis', await lastingPort(), async (dir, port = 0) => {
    const file = join(dir, 'sentinel.conf');
    await writeFile(file, config.join('\n'));
    const args = [
      file,
      '--sentinel',
      '--bind',
      '127.0.0.1',
      '--dir',
      dir,
      ...portArgs(port, tls),
      ...peerTls(tls),
    ];
    return { ...(await launch(installed('redis-server'), args, /\+monitor/)), port };
  });
}

function peerTls(tls: Options['tls']): string[] {
  return tls ? ['--tls-replication', 'yes', '--tls-cluster', 'yes'] : [];
}

function urlOf(topology: string, { password, tls }: Options, servers: readonly Server[]): string {
  const hosts = servers.map(({ port }) => `${HOST}:${port}`).join(',');
  return `redis${tls ? 's' : ''}+${topology}://:${encodeURIComponent(password)}@${hosts}`;
}

async function until(holds: () => Promise<boolean>): Promise<void> {
  const deadline = Date.now() + SETTLE_MS;
  while (!(await holds())) {
    if (Date.now() > deadline) throw new Error(`The Redis servers never came to this: ${String(holds)}`);
    await sleep(100);
  }
}
