import { join } from 'node:path';
import { systemClock as clock, type Log } from '@pawl/broker';
import type { Config } from '@pawl/config';
import type { Ports } from '@pawl/runtime';

/** The one place that knows whether this process is on the mesh or embedded. */
export async function openPorts(config: Config, log: Log): Promise<Ports> {
  const { natsUrl, redisUrl } = config;
  if (natsUrl === undefined || redisUrl === undefined) {
    const { openSqlite } = await import('@pawl/sqlite');
    return { ...openSqlite({ file: join(config.dataDir, 'pawl.db'), clock }), clock, log };
  }

  const [{ openJetStream }, { openRedisIndex }] = await Promise.all([
    import('@pawl/jetstream'),
    import('@pawl/redis'),
  ]);
  const { broker, callers, journalId } = await openJetStream({
    url: natsUrl,
    credsFile: config.natsCreds,
    replicas: config.streams.replicas,
    leaseSeconds: config.leaseSeconds,
    log,
  });
  return { broker, callers, index: openRedisIndex({ url: redisUrl, journalId, log }), clock, log };
}
