import { connect, type NatsConnection } from '@nats-io/transport-node';
import { ClientProxy, type ReadPacket, type WritePacket } from '@nestjs/microservices';
import { connectionOptions } from '@pawl/jetstream';
import { messageOf, PawlError } from '@pawl/kernel';
import type { TlsFiles } from '@pawl/ports';
import { awaitResult } from './await-result.ts';
import { addressed, submit } from './submit.ts';

export interface PawlClientProxyOptions {
  /** NATS URLs, separated by commas. By default `PAWL_NATS_URL`, or else `nats://127.0.0.1:4222`. */
  readonly url?: string;
  /** A NATS credentials file. By default `PAWL_NATS_CREDS`. */
  readonly credsFile?: string;
  /** By default `PAWL_NATS_CA`, `PAWL_NATS_CERT` and `PAWL_NATS_KEY`. */
  readonly tls?: TlsFiles;
  /** This service's name. Its runs are `startedBy` it, and use the subjects that end in it. */
  readonly caller?: string;
}

/** The implementation of `PawlClientProxy`. */
export class NatsClientProxy extends ClientProxy {
  private connecting?: Promise<NatsConnection>;
  private connection?: NatsConnection;

  constructor(private readonly options: PawlClientProxyOptions = {}) {
    super();
  }

  connect(): Promise<unknown> {
    return this.connected();
  }

  /** A `send` that is still waiting fails. Its run goes on. */
  async close(): Promise<void> {
    const { connecting } = this;
    this.connecting = this.connection = undefined;
    await connecting?.then(
      (nats) => nats.close(),
      () => undefined,
    );
  }

  /** The underlying `NatsConnection`. */
  // eslint-disable-next-line @typescript-eslint/no-unnecessary-type-parameters -- Nest declares it so.
  unwrap<T>(): T {
    if (!this.connection) throw new Error('The client is not connected. Await connect() first.');
    return this.connection as T;
  }

  protected async dispatchEvent<T>({ pattern, data }: ReadPacket<unknown>): Promise<T> {
    const message = addressed(pattern, data, this.options.caller);
    await submit(await this.connected(), message);
    return { id: message.to.id } as T;
  }

  protected publish(
    { pattern, data }: ReadPacket<unknown>,
    respond: (packet: WritePacket) => void,
  ): () => void {
    const unsubscribed = new AbortController();
    this.connected()
      .then((nats) => awaitResult(nats, addressed(pattern, data, this.options.caller), unsubscribed.signal))
      .then(
        (response) => respond({ response, isDisposed: true }),
        (err: unknown) => respond({ err, isDisposed: true }),
      );
    return () => unsubscribed.abort();
  }

  private connected(): Promise<NatsConnection> {
    this.connecting ??= this.open().catch((error: unknown) => {
      this.connecting = undefined;
      throw new PawlError('UNAVAILABLE', `Cannot connect to NATS: ${messageOf(error)}`, { cause: error });
    });
    return this.connecting;
  }

  private async open(): Promise<NatsConnection> {
    const {
      url = fromEnv('PAWL_NATS_URL') ?? 'nats://127.0.0.1:4222',
      credsFile = fromEnv('PAWL_NATS_CREDS'),
      tls = tlsFromEnv(),
    } = this.options;
    this.connection = await connect(await connectionOptions(url, { credsFile, tls }));
    return this.connection;
  }
}

function tlsFromEnv(): TlsFiles | undefined {
  const [caFile, certFile, keyFile] = ['PAWL_NATS_CA', 'PAWL_NATS_CERT', 'PAWL_NATS_KEY'].map(fromEnv);
  return (caFile ?? certFile) === undefined ? undefined : { caFile, certFile, keyFile };
}

function fromEnv(name: string): string | undefined {
  return process.env[name] === '' ? undefined : process.env[name];
}
