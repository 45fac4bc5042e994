import type { ToolServer } from '@pawl/connectors';
import { messageOf, namespaceOf, PawlError } from '@pawl/kernel';
import { Unavailable } from '@pawl/ports';
import type { Core } from '@pawl/runtime';
import { Alarm } from './alarm.ts';
import { Watches, type WatchesCore } from './watches.ts';

export type AttendantCore = WatchesCore & Pick<Core, 'registry'>;

/** Runs can use the tools that a server registered before, so a worker waits less for such a one. */
const KNOWN_STARTUP_SECONDS = 60;

/** Keeps the registry, and the runs that watch its resources, in step with one server. */
export class ServerAttendant {
  readonly watches: Watches;
  private complaint?: string;

  constructor(
    private readonly core: AttendantCore,
    readonly server: ToolServer,
  ) {
    this.watches = new Watches(core, server);
  }

  /**
   * Waits for the server, but not for ever, since the rest of the process waits too. If it answers later,
   * `attend` registers it.
   */
  async announceAtStart(): Promise<void> {
    const { namespace, startupSeconds } = this.server;
    const isKnown = (await this.core.registry.list()).some(({ name }) => namespaceOf(name) === namespace);
    const seconds = isKnown ? Math.min(startupSeconds, KNOWN_STARTUP_SECONDS) : startupSeconds;
    let cancel: (() => void) | undefined;
    const timedOut = new Promise<void>(
      (resolve) => (cancel = this.core.clock.after(seconds * 1000, resolve)),
    );
    await Promise.race([this.announce(), timedOut]).finally(cancel);
  }

  /** Whether the server answered. One that is away keeps what it registered before. */
  async announce(): Promise<boolean> {
    const { namespace } = this.server;
    const offering = await this.server.describe();
    if (!offering.ok) {
      this.complain(offering.error.message);
      return false;
    }
    const { capabilities, prefixes, prefixesArePartial } = offering.value;
    // A URI that lost its owner would be taken for a signal's, and a run would wait on it in vain.
    const kept = prefixesArePartial ? await this.core.registry.prefixesOf(namespace) : undefined;
    try {
      await this.core.registry.register(
        namespace,
        capabilities,
        kept ? [...new Set([...kept, ...prefixes])] : prefixes,
      );
      this.complaint = undefined;
    } catch (error) {
      // A server that offers too much must not keep the worker from serving the others.
      if (!(error instanceof PawlError && error.code === 'INVALID_CONNECTOR')) throw error;
      this.complain(error.message);
    }
    return true;
  }

  /** Runs until the signal aborts. */
  async attend(signal: AbortSignal): Promise<void> {
    const alarm = new Alarm(this.core.clock);
    this.server.follow(() => alarm.ring());
    // Closing also ends a request that the server has not answered.
    signal.addEventListener('abort', () => void this.server.close());
    // The server may have changed since the worker first announced it.
    alarm.ring();
    const announce = (): Promise<boolean> =>
      this.announce().catch((error: unknown) => {
        if (!(error instanceof Unavailable)) this.complain(messageOf(error));
        return false;
      });
    await Promise.all([alarm.answer(signal, announce), this.watches.keep(signal)]);
  }

  private complain(error: string): void {
    if (error !== this.complaint)
      this.core.log.warn({ server: this.server.namespace, error }, "Cannot register a server's tools.");
    this.complaint = error;
  }
}
