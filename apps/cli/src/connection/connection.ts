import type { PawlClient } from '@pawl/client';
import { loadConfig } from '../config.ts';
import { hasCode } from '../has-code.ts';
import type { Service } from '../launch.ts';
import { drain, GRACE_MS } from '../signals.ts';
import { say } from '../terminal/output.ts';
import { connect, type ConnectOptions, type Endpoint } from './connect.ts';
import { findOwner } from './owner.ts';

/** A stop that takes longer than this is explained. */
const NOTICEABLE_MS = 3000;

/** A command's connection to Pawl. If it goes through another process and that one exits, it connects again. */
export class Connection {
  private endpoint: Promise<Endpoint>;
  private closed?: Promise<void>;

  private constructor(private readonly options: ConnectOptions) {
    this.endpoint = connect(options);
  }

  /** Does a command's work, then stops whatever had to be started for it. */
  static async during<T>(options: ConnectOptions, work: (connection: Connection) => Promise<T>): Promise<T> {
    const connection = new Connection(options);
    await connection.endpoint;
    try {
      return await work(connection);
    } finally {
      await connection.close(GRACE_MS);
    }
  }

  /** The operation is repeated on a new connection if this one is lost, so it must be safe to repeat. */
  async use<T>(operation: (pawl: PawlClient) => Promise<T>): Promise<T> {
    for (;;) {
      const used = this.endpoint;
      const { client, owner } = await used;
      try {
        return await operation(client);
      } catch (error) {
        if (!owner || !(hasCode(error, 'UNAVAILABLE') || hasCode(error, 'UNEXPECTED_RESPONSE'))) throw error;
        const stillThere = (await findOwner(this.options.config.dataDir))?.id === owner.id;
        if (stillThere || this.closed) throw error;
        if (this.endpoint === used) this.endpoint = connect(this.options);
      }
    }
  }

  /** Whether no services are left to carry runs on once this command has ended. */
  async isOnlyProcess(): Promise<boolean> {
    const { natsUrl, dbosUrl } = this.options.config;
    if (natsUrl !== undefined || (await this.endpoint).host === undefined) return false;
    if (dbosUrl === undefined) return true;
    const { surveyDatabase } = await import('@pawl/dbos/command');
    return (await surveyDatabase(dbosUrl)).runners === 0;
  }

  close(graceMs: number): Promise<void> {
    return (this.closed ??= this.stopServices(graceMs));
  }

  private async stopServices(graceMs: number): Promise<void> {
    // If connecting failed, the operation that needed the connection has already reported it.
    const host = (await this.endpoint.catch(() => undefined))?.host;
    if (!host) return;
    const notice = setTimeout(say, NOTICEABLE_MS, 'Waiting for calls in flight. Ctrl-C hands them back.');
    await drain(host, graceMs);
    clearTimeout(notice);
  }
}

/**
 * Does the work of a short command. It starts no workers, and besides the gateway only the services that it names: on the mesh, none.
 * Print its result afterwards: a slow reader must not keep the data folder locked.
 */
export async function withBriefConnection<T>(
  services: readonly Service[],
  work: (connection: Connection) => Promise<T>,
): Promise<T> {
  const config = await loadConfig();
  return Connection.during({ config, services: ['gateway', ...services], brief: true }, work);
}

export function read<T>(operation: (pawl: PawlClient) => Promise<T>): Promise<T> {
  return withBriefConnection([], (connection) => connection.use(operation));
}
