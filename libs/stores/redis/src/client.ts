import { readFileSync } from 'node:fs';
import { isIP } from 'node:net';
import type { ConnectionOptions } from 'node:tls';
import type { TlsFiles } from '@pawl/ports';
import { Cluster, Redis, type RedisOptions } from 'ioredis';
import type { Address } from './address.ts';

export type Client = Redis | Cluster;

/** How long Redis may take to accept a connection or to answer, before it counts as down. */
export const PATIENCE_MS = 2000;

/** The longest pause between two attempts to connect. */
export const LONGEST_RETRY_MS = 250;

const retryMs = (attempt: number): number => Math.min(attempt * 100, LONGEST_RETRY_MS);

const NODE_OPTIONS = {
  protocol: 2,
  connectTimeout: PATIENCE_MS,
  socketTimeout: PATIENCE_MS,
  disconnectTimeout: 0,
  // A command is sent now or never, and fails with its connection.
  autoResendUnfulfilledCommands: false,
  maxRetriesPerRequest: 0,
} as const satisfies RedisOptions;

const PRIMARY_OPTIONS = {
  ...NODE_OPTIONS,
  enableOfflineQueue: false,
  retryStrategy: retryMs,
  // After a failover, the old primary answers as a replica, and its name leads to the new one.
  reconnectOnError: (error: Error) => error.message.includes('READONLY'),
} as const satisfies RedisOptions;

/** A client that connects in the background, follows a failover, and queues nothing meanwhile. */
export function createClient(address: Address, files: TlsFiles): Client {
  const tls = address.isTls ? tlsOptions(files) : undefined;
  switch (address.topology) {
    case 'standalone':
      return new Redis(address.url, {
        ...PRIMARY_OPTIONS,
        ...(tls && { tls: { ...tls, servername: serverNameIn(address.url) } }),
      });
    case 'sentinel':
      return new Redis({
        ...PRIMARY_OPTIONS,
        ...address.credentials,
        db: address.db,
        name: address.primaryName,
        sentinels: address.nodes,
        sentinelUsername: address.sentinelCredentials.username,
        sentinelPassword: address.sentinelCredentials.password,
        sentinelRetryStrategy: retryMs,
        sentinelCommandTimeout: PATIENCE_MS,
        // Without it, a primary that the sentinels cannot reach would be used for as long as it answers.
        failoverDetector: true,
        ...(tls && { tls, sentinelTLS: tls, enableTLSForSentinelMode: true }),
      });
    case 'cluster':
      return new Cluster(address.nodes, {
        redisOptions: { ...NODE_OPTIONS, ...address.credentials, tls },
        enableOfflineQueue: false,
        clusterRetryStrategy: retryMs,
        retryDelayOnFailover: 0,
        retryDelayOnClusterDown: 0,
        slotsRefreshTimeout: PATIENCE_MS,
        // A certificate is verified against the host's name, which ioredis would replace with its address.
        dnsLookup: (host, found) => found(null, host),
      });
  }
}

function tlsOptions({ caFile, certFile, keyFile }: TlsFiles): ConnectionOptions {
  const [ca, cert, key] = [caFile, certFile, keyFile].map((file) => file && readFileSync(file));
  return { ca, cert, key };
}

/** ioredis sends no server name by itself, and hosted servers route by it. */
function serverNameIn(url: string): string | undefined {
  const { hostname } = new URL(url);
  return hostname.startsWith('[') || isIP(hostname) !== 0 ? undefined : hostname;
}
