import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { isIP } from 'node:net';
import { messageOf, PawlError } from '@pawl/kernel';
import { Unavailable, type Log, type TlsFiles } from '@pawl/ports';
import { Redis, type RedisOptions } from 'ioredis';

/** How long Redis may take to accept a connection or to answer, before it counts as down. */
const PATIENCE_MS = 2000;

/** The longest pause between two attempts to connect. */
export const LONGEST_RETRY_MS = 1000;

const OPTIONS = {
  protocol: 2,
  connectTimeout: PATIENCE_MS,
  socketTimeout: PATIENCE_MS,
  disconnectTimeout: 0,
  retryStrategy: (attempt: number) => Math.min(attempt * 100, LONGEST_RETRY_MS),
  // After a failover, the old primary answers as a replica, and its name leads to the new one.
  reconnectOnError: (error: Error) => error.message.includes('READONLY'),
  // A command is sent now or never, and fails with its connection.
  enableOfflineQueue: false,
  autoResendUnfulfilledCommands: false,
  maxRetriesPerRequest: 0,
} as const satisfies RedisOptions;

/** A connection that mends itself, and refuses work while it is broken. */
export class Connection {
  private readonly redis: Redis;
  /** The host and port, without credentials. */
  private readonly address: string;
  private readonly firstAttempt: Promise<unknown>;
  private readonly reconnectListeners = new Set<() => void>();
  /** Why Redis cannot be reached, from the start of an outage to its end. */
  private outage?: string;

  constructor(
    url: string,
    private readonly log: Log,
    tls: TlsFiles = {},
  ) {
    this.address = addressOf(url);
    this.redis = new Redis(url, { ...OPTIONS, ...tlsOptions(new URL(url), tls) });
    this.redis.on('error', (error) => this.lost(this.reasonOf(error)));
    this.redis.on('reconnecting', () => this.lost('the connection was closed'));
    this.redis.on('ready', () => this.regained());
    this.firstAttempt = once(this.redis, 'ready', { signal: AbortSignal.timeout(PATIENCE_MS) }).catch(
      () => null,
    );
  }

  /** Whatever goes wrong is `Unavailable`. It has no cause, since ioredis keeps a command's arguments there. */
  async use<Result>(command: (redis: Redis) => Promise<Result>): Promise<Result> {
    await this.firstAttempt;
    try {
      return await command(this.redis);
    } catch (error) {
      const reason = this.redis.status === 'ready' ? this.reasonOf(error) : (this.outage ?? 'not connected');
      throw new Unavailable(
        `Redis at ${this.address} is unavailable (${reason}). Lists need it; runs do not.`,
      );
    }
  }

  /** Calls the listener at the end of each outage, until the returned function is called. */
  onReconnect(listener: () => void): () => void {
    this.reconnectListeners.add(listener);
    return () => this.reconnectListeners.delete(listener);
  }

  close(): void {
    this.redis.disconnect();
  }

  private lost(reason: string): void {
    if (this.outage !== undefined) return;
    this.outage = reason;
    this.log.warn(
      { redis: this.address, reason },
      'Cannot reach Redis. Lists are unavailable until it is back.',
    );
  }

  private regained(): void {
    if (this.outage === undefined) return;
    this.outage = undefined;
    this.log.info({ redis: this.address }, 'Redis is back.');
    for (const listener of this.reconnectListeners) listener();
  }

  private reasonOf(error: unknown): string {
    // A name with several addresses fails with one error for each, and no message of its own.
    const message = messageOf(error instanceof AggregateError ? error.errors[0] : error);
    // Redis quotes the arguments of a command that it does not know, and AUTH may be one.
    return message.replace(/, with args beginning with.*/s, '');
  }
}

/** ioredis sends no server name by itself, and hosted servers route by it. */
function tlsOptions(
  { protocol, hostname }: URL,
  { caFile, certFile, keyFile }: TlsFiles,
): Pick<RedisOptions, 'tls'> {
  if (protocol !== 'rediss:') return {};
  const [ca, cert, key] = [caFile, certFile, keyFile].map((file) => file && readFileSync(file));
  const isAddress = hostname.startsWith('[') || isIP(hostname) !== 0;
  return { tls: { ca, cert, key, servername: isAddress ? undefined : hostname } };
}

/** A password with a bare `/`, `?` or `#` in it would be read as the host, and so be shown. */
function addressOf(url: string): string {
  const parsed = URL.parse(url);
  if (parsed?.host && /^rediss?:$/.test(parsed.protocol)) {
    const spilled = `${parsed.pathname}${parsed.search}${parsed.hash}`.includes('@');
    if (!spilled && isEncoded(parsed.username) && isEncoded(parsed.password)) return parsed.host;
  }
  throw new PawlError(
    'INVALID_CONFIG',
    'The Redis URL must look like redis://user:password@host:6379, or rediss:// for TLS. ' +
      'Percent-encode any / ? # or % in the password.',
  );
}

function isEncoded(text: string): boolean {
  try {
    decodeURIComponent(text);
    return true;
  } catch {
    return false;
  }
}
