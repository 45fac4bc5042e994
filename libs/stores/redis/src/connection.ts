import { once, type EventEmitter } from 'node:events';
import { messageOf } from '@pawl/kernel';
import { Unavailable, type Log, type TlsFiles } from '@pawl/ports';
import { readAddress, type Address } from './address.ts';
import { createClient, PATIENCE_MS, type Client } from './client.ts';

/** A connection that mends itself, and refuses work while it is broken. */
export class Connection {
  readonly address: Address;
  private readonly redis: Client;
  private readonly firstAttempt: Promise<unknown>;
  private readonly reconnectListeners = new Set<() => void>();
  /** Why Redis cannot be reached, from the start of an outage to its end. */
  private outage?: string;
  private isClosed = false;

  constructor(
    url: string,
    private readonly log: Log,
    tls: TlsFiles = {},
  ) {
    this.address = readAddress(url);
    this.redis = createClient(this.address, tls);
    const events: EventEmitter = this.redis;
    const closed = this.isCluster ? 'the cluster is down' : 'the connection was closed';
    events.on('error', (error) => this.lost(reasonOf(error)));
    events.on('reconnecting', () => this.lost(closed));
    events.on('ready', () => this.regained());
    this.firstAttempt = once(events, 'ready', { signal: AbortSignal.timeout(PATIENCE_MS) }).catch(() => null);
  }

  /** Whatever goes wrong is `Unavailable`. It has no cause, since ioredis keeps a command's arguments there. */
  async use<Result>(command: (redis: Client) => Promise<Result>): Promise<Result> {
    await this.firstAttempt;
    try {
      const result = await command(this.redis);
      if (this.isCluster) this.regained();
      return result;
    } catch (error) {
      const reason = this.redis.status === 'ready' ? reasonOf(error) : (this.outage ?? 'not connected');
      // A cluster's client stays ready while any node answers, so only a command shows that ours is away.
      if (this.isCluster) this.lost(reason);
      throw new Unavailable(
        `Redis at ${this.address.shown} is unavailable (${reason}). Lists need it; runs do not.`,
      );
    }
  }

  /** Calls the listener at the end of each outage, until the returned function is called. */
  onReconnect(listener: () => void): () => void {
    this.reconnectListeners.add(listener);
    return () => this.reconnectListeners.delete(listener);
  }

  close(): void {
    this.isClosed = true;
    this.redis.disconnect();
  }

  private get isCluster(): boolean {
    return this.address.topology === 'cluster';
  }

  private lost(reason: string): void {
    if (this.outage !== undefined || this.isClosed) return;
    this.outage = reason;
    this.log.warn(
      { redis: this.address.shown, reason },
      'Cannot reach Redis. Lists are unavailable until it is back.',
    );
  }

  private regained(): void {
    if (this.outage === undefined) return;
    this.outage = undefined;
    this.log.info({ redis: this.address.shown }, 'Redis is back.');
    for (const listener of this.reconnectListeners) listener();
  }
}

function reasonOf(error: unknown): string {
  // A name with several addresses fails with one error for each, and a cluster with that of its last node.
  const cause = (error as { lastNodeError?: unknown } | undefined)?.lastNodeError ?? error;
  const message = messageOf(cause instanceof AggregateError ? cause.errors[0] : cause);
  if (message.startsWith('MOVED '))
    return 'it is a node of a cluster, whose URL begins with redis+cluster://';
  return (
    message
      .replace(
        /^All sentinels are unreachable\. Retrying from scratch after \d+ms\./,
        'no sentinel names its primary.',
      )
      // Redis quotes the arguments of a command that it does not know, and AUTH may be one.
      .replace(/, with args beginning with.*/s, '')
  );
}
