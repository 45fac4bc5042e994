import { jetstreamManager, type JetStreamClient, type JetStreamManager } from '@nats-io/jetstream';
import { connect, errors, type ConnectionOptions, type NatsConnection } from '@nats-io/transport-node';
import { messageOf, PawlError } from '@pawl/kernel';
import { ServerClock, sleep, systemClock, Unavailable, type Log } from '@pawl/ports';
import { batched, type BatchedConnection } from './batched.ts';
import { checkStreams, ensureStreams, journalIdOf, type StreamSettings } from './ensure-streams.ts';
import { isFull, isOutage, isUnanswered } from './errors.ts';
import { Health } from './health.ts';
import { readServerTime } from './server-time.ts';
import { JOURNAL } from './streams.ts';
import { isAtLeast } from './version.ts';

export interface Session {
  readonly nats: BatchedConnection;
  readonly js: JetStreamClient;
  readonly manager: JetStreamManager;
  readonly health: Health;
  readonly journalId: string;
  /** The journal's last sequence when this process connected. No process of release 0.1.0 wrote a later entry. */
  readonly journalEndAtStart: number;
}

export interface JetStreamSettings extends StreamSettings {
  /** The JetStream domain, where it is not that of the server which Pawl connects to. */
  readonly domain?: string;
}

const RETRY_MS = 250;
const FLUSH_MS = 2000;

/** A process's one connection to NATS. It waits for the server, sets up the streams, and reconnects for ever. */
export class Connection {
  readonly opened: Promise<void>;
  readonly clock = new ServerClock();
  readonly health: Health;
  private readonly closing = new AbortController();
  private session?: Session;
  private connected = false;

  constructor(
    private readonly options: ConnectionOptions,
    private readonly settings: JetStreamSettings,
    private readonly log: Log,
    private readonly mayUpgrade = true,
  ) {
    this.health = new Health(log);
    this.opened = this.open();
  }

  /** Whether there is a server to send to. `health` says whether JetStream answers there. */
  isReady(): boolean {
    return this.connected;
  }

  /** The session, even while it reconnects: what is published or subscribed meanwhile is buffered. */
  established(): Session {
    if (!this.session) throw new Unavailable('NATS has not been reached yet.');
    return this.session;
  }

  /** Makes requests, failing at once during an outage. Whatever may work later throws `Unavailable`. */
  async use<T>(requests: (session: Session) => Promise<T>): Promise<T> {
    const session = this.established();
    if (!this.connected) throw new Unavailable('NATS cannot be reached.');
    try {
      return await requests(session);
    } catch (error) {
      if (!isOutage(error)) throw error;
      if (isFull(error)) throw new Unavailable(`NATS is full: ${messageOf(error)}.`, { cause: error });
      const reason = isUnanswered(error) ? 'a stream has no leader, or is gone' : messageOf(error);
      throw new Unavailable(`NATS did not answer: ${reason}.`, { cause: error });
    }
  }

  async close(): Promise<void> {
    this.closing.abort();
    const nats = this.session?.nats;
    if (!nats) return;
    const flushed = new AbortController();
    // Acknowledgements that do not get out only cause redeliveries.
    if (this.connected)
      await Promise.race([nats.flush().catch(() => undefined), sleep(systemClock, FLUSH_MS, flushed.signal)]);
    flushed.abort();
    this.connected = false;
    await nats.close();
  }

  private async open(): Promise<void> {
    const { signal } = this.closing;
    let reported = '';
    while (!signal.aborted) {
      try {
        this.session = await this.establish();
        this.connected = true;
        void this.follow(this.session.nats);
        void this.health.watch(this.session, () => this.connected, signal);
        this.clock.keepSynchronized(() => this.use(({ manager }) => readServerTime(manager)), signal);
        return;
      } catch (error) {
        if (error instanceof PawlError) throw error;
        if (messageOf(error) !== reported)
          this.log.warn({ error: messageOf(error) }, 'Waiting for NATS JetStream.');
        reported = messageOf(error);
        await sleep(systemClock, RETRY_MS, signal);
      }
    }
  }

  private async establish(): Promise<Session> {
    const plain = await connect(this.options).catch((error: unknown) => {
      if (!(error instanceof errors.AuthorizationError)) throw error;
      throw new PawlError(
        'INVALID_CONFIG',
        'NATS refused the credentials. Check PAWL_NATS_URL and PAWL_NATS_CREDS.',
      );
    });
    const nats = batched(plain, (error) =>
      this.log.warn({ error: messageOf(error) }, 'A message could not be sent to NATS.'),
    );
    try {
      const manager = await managerOf(nats, this.settings);
      await checkStreams(manager, { mayUpgrade: this.mayUpgrade });
      const journal = (await ensureStreams(manager, this.settings)).get(JOURNAL);
      await this.clock.synchronize(() => readServerTime(manager));
      this.closing.signal.throwIfAborted();
      const journalEndAtStart = journal?.state.last_seq ?? Infinity;
      return {
        nats,
        js: manager.jetstream(),
        manager,
        health: this.health,
        journalId: journalIdOf(journal),
        journalEndAtStart,
      };
    } catch (error) {
      await nats.close();
      throw error;
    }
  }

  private async follow(nats: NatsConnection): Promise<void> {
    for await (const status of nats.status()) {
      if (status.type === 'disconnect') {
        this.connected = false;
        this.log.warn({}, 'Lost NATS; reconnecting.');
      } else if (status.type === 'reconnect') {
        this.connected = true;
        this.health.reset();
        this.log.info({}, 'NATS is back.');
      } else if (status.type === 'error') {
        this.log.error({ error: status.error.message }, 'NATS reported an error.');
      }
    }
  }
}

const LEAST_PAYLOAD_BYTES = 1024 * 1024;

/** Throws `INVALID_CONFIG` for a server that Pawl cannot work on. */
export async function managerOf(
  nats: NatsConnection,
  settings: JetStreamSettings,
): Promise<JetStreamManager> {
  const { domain } = settings;
  checkServer(nats, settings);
  try {
    return await jetstreamManager(nats, { domain });
  } catch (error) {
    if (domain === undefined || !isUnanswered(error)) throw error;
    throw new Error(`no JetStream answers in the domain ${domain}, which PAWL_NATS_DOMAIN names`, {
      cause: error,
    });
  }
}

function checkServer({ info }: NatsConnection, { replicas = 1, domain }: JetStreamSettings): void {
  const refuse = (message: string): never => {
    throw new PawlError('INVALID_CONFIG', message);
  };
  if (!info) return;
  if (!isAtLeast(info.version, 14)) refuse(`NATS ${info.version} is too old. Pawl needs 2.14 or later.`);
  // With a domain, this server may only be the way to JetStream.
  if (domain === undefined && replicas > 1 && !info.cluster)
    refuse(`streams.replicas is ${replicas}, and this NATS server is not in a cluster.`);
  if (domain === undefined && !info.jetstream && !info.cluster)
    refuse(
      'This NATS server has no JetStream. Start it with --jetstream, or set PAWL_NATS_DOMAIN if it is a leaf node.',
    );
  if (info.max_payload < LEAST_PAYLOAD_BYTES)
    refuse('Pawl needs a NATS max_payload of at least 1MB, which is the default.');
}
