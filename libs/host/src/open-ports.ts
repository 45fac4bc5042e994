import { join } from 'node:path';
import type { Config } from '@pawl/config';
import { systemClock, type Log } from '@pawl/ports';
import type { Ports } from '@pawl/runtime';

export function storeFile({ dataDir }: Config): string {
  return join(dataDir, 'pawl.db');
}

/** The one place that knows whether this process is on the mesh or embedded. */
export async function openPorts(config: Config, log: Log, { mayUpgrade = true } = {}): Promise<Ports> {
  const { natsUrl, redisUrl } = config;
  if (natsUrl === undefined || redisUrl === undefined) {
    const { openSqlite } = await import('@pawl/sqlite');
    return { ...openSqlite({ file: storeFile(config), clock: systemClock }), clock: systemClock, log };
  }

  const [{ openJetStream }, { openRedisIndex, openRedisMeters }] = await Promise.all([
    import('@pawl/jetstream'),
    import('@pawl/redis'),
  ]);
  const { broker, callers, clock, journalId } = await openJetStream({
    url: natsUrl,
    credsFile: config.natsCreds,
    tls: config.natsTls,
    domain: config.natsDomain,
    replicas: config.streams.replicas,
    maxBytes: config.streams.maxBytes,
    leaseSeconds: config.leaseSeconds,
    log,
    mayUpgrade,
  });
  const redis = { url: redisUrl, tls: config.redisTls, journalId, log };
  return {
    broker,
    callers,
    index: openRedisIndex(redis),
    meters: config.quotas?.length ? openRedisMeters(redis) : undefined,
    clock,
    log,
  };
}
