import type { Event } from '@pawl/kernel';
import { repeatUntilAborted } from '@pawl/ports';
import { Ledger, type Core } from '@pawl/runtime';
import { Sweeper } from './sweeper.ts';

const DEFAULT_DAYS = 30;
const LOG = 'retention';
const CHANGED_TOPIC = 'retention.changed';
const RETRY_MS = 1000;

type RetentionSet = Event<'retention.set', { days: number }>;

/** The one retention of an installation. It is kept in the store, so a process without the setting cannot shorten it. */
export class Retention {
  private readonly ledger: Ledger<number | undefined, RetentionSet>;

  constructor(private readonly core: ConstructorParameters<typeof Sweeper>[0] & Pick<Core, 'settings'>) {
    this.ledger = new Ledger<number | undefined, RetentionSet>(
      { journal: core.broker.journal, values: core.values, clock: core.clock },
      { kind: 'store', initial: undefined, fold: (days, { events }) => events.at(-1)?.data.days ?? days },
    );
  }

  /** Makes this process's setting the installation's, if it has one. */
  async storeSetting(): Promise<void> {
    const days = this.core.settings.streams?.retentionDays;
    if (days === undefined) return;
    await this.ledger.update(LOG, (stored) => ({
      input: { type: 'configure' },
      events: stored === days ? [] : [{ type: 'retention.set', data: { days } }],
      consequences: () => Promise.resolve({ dispatches: [{ kind: 'signal', topic: CHANGED_TOPIC }] }),
    }));
  }

  /** Expires what is older than the stored retention, until the signal aborts. */
  async enforce(signal: AbortSignal): Promise<void> {
    const onFailure = { failure: 'The retention cannot be read.', retryMs: RETRY_MS };
    await repeatUntilAborted(this.core, signal, onFailure, () => this.sweepUntilChanged(signal));
  }

  /** A sweeper remembers what it found old enough, so a new retention needs a new one. */
  private async sweepUntilChanged(signal: AbortSignal): Promise<void> {
    const sweep = new AbortController();
    const end = (): void => sweep.abort(signal.reason);
    const stopListening = this.core.broker.listen(CHANGED_TOPIC, end);
    // Node holds a signal of `AbortSignal.any` until it aborts, which would keep each simulated process in memory.
    signal.addEventListener('abort', end);
    try {
      const days = await this.days();
      const checkRetention = async (): Promise<void> => {
        if ((await this.days()) !== days) end();
      };
      await new Sweeper(this.core, days, checkRetention).run(sweep.signal);
    } finally {
      signal.removeEventListener('abort', end);
      stopListening();
    }
  }

  private async days(): Promise<number> {
    return (await this.ledger.load(LOG)) ?? DEFAULT_DAYS;
  }
}
