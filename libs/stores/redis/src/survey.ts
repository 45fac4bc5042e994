import type { Log, TlsFiles } from '@pawl/ports';
import { Cluster, type Redis } from 'ioredis';
import type { Address } from './address.ts';
import { Connection } from './connection.ts';

/** One server that the URL leads to. */
export interface RedisServer {
  readonly version: string;
  /** What the server says that it is: `standalone`, `cluster` or `sentinel`. */
  readonly mode: string;
  readonly isReplica: boolean;
  readonly replicas: number;
  readonly evictionPolicy: string;
  /** Since it started, and whoever's they were. */
  readonly evictedKeys: number;
  readonly isFull: boolean;
}

export interface RedisSurvey {
  /** What the URL says that it is. */
  readonly topology: Address['topology'];
  /** Each primary of a cluster, or else the one server. */
  readonly servers: readonly RedisServer[];
}

/** Asks with `INFO`, which hosted servers allow even where they hide `CONFIG`. Throws `Unavailable`. */
export async function surveyRedis(url: string, log: Log, tls?: TlsFiles): Promise<RedisSurvey> {
  const connection = new Connection(url, log, tls);
  try {
    const servers = await connection.use(async (redis) =>
      Promise.all((redis instanceof Cluster ? await primariesOf(redis) : [redis]).map(surveyServer)),
    );
    return { topology: connection.address.topology, servers };
  } finally {
    connection.close();
  }
}

/** The client forgets a node that it cannot reach, so the cluster is asked how many there should be. */
async function primariesOf(cluster: Cluster): Promise<Redis[]> {
  const size = Number(/^cluster_size:(\d+)/m.exec(await cluster.cluster('INFO'))?.[1]);
  const primaries = cluster.nodes('master');
  if (primaries.length < size) throw new Error(`${primaries.length} of its ${size} primaries answer`);
  return primaries;
}

async function surveyServer(redis: Redis): Promise<RedisServer> {
  const info = await redis.info();
  const field = (name: string): string | undefined => new RegExp(`^${name}:(.*)`, 'm').exec(info)?.[1];
  const figure = (name: string): number => Number(field(name) ?? 0);
  const mode = field('redis_mode') ?? field('server_mode') ?? 'standalone';
  // All of Pawl's commands are scripts, which a user may be denied.
  if (mode !== 'sentinel') await redis.eval('return 1', 0);
  return {
    version: field('redis_version') ?? 'unknown',
    mode,
    isReplica: field('role') === 'slave',
    replicas: figure('connected_slaves'),
    evictionPolicy: field('maxmemory_policy') ?? 'unknown',
    evictedKeys: figure('evicted_keys'),
    isFull:
      figure('maxmemory') > 0 &&
      figure('used_memory') - figure('mem_not_counted_for_evict') >= figure('maxmemory'),
  };
}
