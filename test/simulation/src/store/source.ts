import type { Job, Lease, Source } from '@pawl/ports';
import type { Link } from '../engine/link.ts';
import type { Loan, Queue } from './queue.ts';

/** A job as the simulation sees it. The services never learn its key. */
export interface KeyedJob extends Job {
  readonly key: string;
}

/** Pulls from a queue over a link. Jobs that are lost on the way stay on loan until their leases lapse. */
export class LinkedSource<J extends Job> implements Source<J> {
  constructor(
    readonly name: string,
    private readonly queue: Queue,
    private readonly link: Link,
    private readonly jobOf: (loan: Loan) => J,
  ) {}

  async *pull(max: number, signal: AbortSignal): AsyncGenerator<Lease<J>> {
    if (signal.aborted) return;
    const loans = await this.borrow(max, signal);
    const names = loans.map((loan) => this.describe(loan)).join(', ');
    yield* await this.link.call('receive', names, () => loans.map((loan) => this.lease(loan)));
  }

  private borrow(max: number, signal: AbortSignal): Promise<Loan[]> {
    const cleanups: (() => void)[] = [];
    const cleanUp = (): void => cleanups.forEach((cleanup) => cleanup());
    return new Promise<Loan[]>((resolve) => {
      const giveUp = (): void => {
        cleanUp();
        resolve([]);
      };
      signal.addEventListener('abort', giveUp);
      cleanups.push(() => signal.removeEventListener('abort', giveUp), this.link.process.onExit(cleanUp));
      if (this.link.process.alive) cleanups.push(this.queue.request(max, resolve));
    }).finally(cleanUp);
  }

  private lease(loan: Loan): Lease<J> {
    const { link, queue } = this;
    const { message } = loan;
    const name = this.describe(loan);
    return {
      job: this.jobOf(loan),
      ack: () => link.send('acknowledge', name, () => queue.remove(message)),
      release: (delayMs) => link.send('release', name, () => queue.returnAfter(message, delayMs)),
      extend: () => link.send('extend', name, () => queue.extend(message)),
    };
  }

  private describe({ message, deliveries }: Loan): string {
    return `${this.name} ${message.key} #${message.sequence}/${deliveries}`;
  }
}
