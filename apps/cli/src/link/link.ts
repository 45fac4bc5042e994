import type { PawlClient } from '@pawl/client';
import { loadConfig } from '../config.ts';
import { hasCode } from '../has-code.ts';
import type { Service } from '../launch.ts';
import { drain, GRACE_MS } from '../signals.ts';
import { say } from '../terminal/output.ts';
import { findOwner } from './owner.ts';
import { reach, type Needs, type Route } from './reach.ts';

/** A stop that takes longer than this is explained. */
const NOTICEABLE_MS = 3000;

/** A command's way to Pawl. When it leads through another process and that one exits, a new way is found. */
export class Link {
  private route: Promise<Route>;
  private closed?: Promise<void>;

  private constructor(private readonly needs: Needs) {
    this.route = reach(needs);
  }

  /** Does a command's work, then stops whatever had to be started for it. */
  static async during<T>(needs: Needs, work: (link: Link) => Promise<T>): Promise<T> {
    const link = new Link(needs);
    await link.route;
    try {
      return await work(link);
    } finally {
      await link.close(GRACE_MS);
    }
  }

  /** The operation is made again if its way is lost, so it must be safe to repeat. */
  async use<T>(operation: (pawl: PawlClient) => Promise<T>): Promise<T> {
    for (;;) {
      const taken = this.route;
      const { client, owner } = await taken;
      try {
        return await operation(client);
      } catch (error) {
        if (!owner || !(hasCode(error, 'UNAVAILABLE') || hasCode(error, 'UNEXPECTED_RESPONSE'))) throw error;
        const stillThere = (await findOwner(this.needs.config.dataDir))?.id === owner.id;
        if (stillThere || this.closed) throw error;
        if (this.route === taken) this.route = reach(this.needs);
      }
    }
  }

  /** Whether no services are left to carry runs on once this command has ended. */
  async isAlone(): Promise<boolean> {
    const { natsUrl, dbosUrl } = this.needs.config;
    if (natsUrl !== undefined || (await this.route).host === undefined) return false;
    if (dbosUrl === undefined) return true;
    const { surveyDatabase } = await import('@pawl/dbos/command');
    return (await surveyDatabase(dbosUrl)).runners === 0;
  }

  close(graceMs: number): Promise<void> {
    return (this.closed ??= this.stopServices(graceMs));
  }

  private async stopServices(graceMs: number): Promise<void> {
    // A way that could not be found has been reported by whoever wanted to use it.
    const host = (await this.route.catch(() => undefined))?.host;
    if (!host) return;
    const notice = setTimeout(say, NOTICEABLE_MS, 'Waiting for calls in flight. Ctrl-C hands them back.');
    await drain(host, graceMs);
    clearTimeout(notice);
  }
}

/**
 * A short command. It starts no workers, and besides the gateway only the services that it names: on the mesh, none.
 * Print its result afterwards: a slow reader must not keep the data folder locked.
 */
export async function briefly<T>(services: readonly Service[], work: (link: Link) => Promise<T>): Promise<T> {
  const config = await loadConfig();
  return Link.during({ config, services: ['gateway', ...services], brief: true }, work);
}

export function read<T>(operation: (pawl: PawlClient) => Promise<T>): Promise<T> {
  return briefly([], (link) => link.use(operation));
}
