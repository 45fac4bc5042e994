import { repeatUntilAborted, sleep, type RelayJob, type RelayPort } from '@pawl/ports';
import type { Core, Feed } from '@pawl/runtime';
import { FailedInputs } from './failed-inputs.ts';
import { Recovery, type RecoveryCore } from './recovery.ts';
import { withoutStaleCalls } from './stale-calls.ts';

const MAINTAIN_EVERY_MS = 5000;

/** Hands on what each entry sets going, and only then acknowledges the entry. So it may send something twice, and never loses it. */
export class Relay {
  readonly feed: Feed<RelayJob>;
  private readonly failures: FailedInputs;

  constructor(
    private readonly core: Pick<Core, 'settings' | 'clock' | 'log'> & RecoveryCore,
    private readonly port: RelayPort,
  ) {
    this.failures = new FailedInputs(core);
    const sources = [port.source];
    this.feed = { sources, journalSources: sources, slots: core.settings.slots.reducer };
  }

  async handle(job: RelayJob): Promise<void> {
    await this.failures.guard(
      job,
      () =>
        job.log?.startsWith('run.') ? { runId: job.log.slice('run.'.length), type: 'relay' } : undefined,
      async () => this.core.broker.dispatch(await withoutStaleCalls(this.core, await job.dispatches())),
    );
  }

  /** Restores whatever the store has lost. A reducer awaits this before it takes any job. */
  async maintain(): Promise<void> {
    const loss = await this.port.maintain();
    if (loss) await new Recovery(this.core, loss).run();
  }

  /** Runs until the signal aborts. */
  async keepMaintaining(signal: AbortSignal): Promise<void> {
    const onFailure = { failure: "Cannot check on the journal's consumers.", retryMs: 0 };
    await repeatUntilAborted(this.core, signal, onFailure, async () => {
      await sleep(this.core.clock, MAINTAIN_EVERY_MS, signal);
      if (!signal.aborted) await this.maintain();
    });
  }
}
