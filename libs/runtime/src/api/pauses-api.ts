import { namespaceOf, PawlError, PROVIDERS, type Pause } from '@pawl/kernel';
import { invalidInput } from '@pawl/protocol';
import type { BaseCore } from '../base-core.ts';
import { ask } from '../jobs/receipts.ts';
import { requireBroker } from '../require-broker.ts';
import { queuedStartOf } from '../runs/queued-starts.ts';

export type PauseRequest = Pick<Pause, 'target' | 'reason'>;

/** Holds the calls of an agent, a provider, some tools or a run across the fleet, and lets them go again. */
export class PausesApi {
  constructor(
    private readonly core: Pick<
      BaseCore,
      'broker' | 'values' | 'pauses' | 'runs' | 'definitions' | 'registry' | 'clock'
    >,
  ) {}

  /** Oldest first. */
  async list(): Promise<Pause[]> {
    return [...(await requireBroker(this.core, 'pauses').pauses.inForce()).values()];
  }

  /** A target that names nothing is `INVALID_INPUT`, since a typing error must not look like a pause. */
  async pause({ target, reason }: PauseRequest, by: string): Promise<Pause> {
    const core = requireBroker(this.core, 'pauses');
    if (!(await this.exists(target))) {
      throw invalidInput(
        `Nothing is named ${JSON.stringify(target)}. A target is agent:NAME, provider:NAME, run:ID, ` +
          'a registered namespace, or one of its tools as namespace:operation.',
      );
    }
    const pause = await core.pauses.place({ target, reason, by });
    // External workers do not read the pauses, so the answer waits for their jobs to be withdrawn.
    if ((await core.registry.externalNamespaces()).length > 0)
      await ask(core, (replyTo) => core.pauses.changeJob(target, replyTo));
    return pause;
  }

  /** Gives the pause that was lifted. Throws `PAUSE_NOT_FOUND`. */
  async resume(target: string, by: string): Promise<Pause> {
    const lifted = await requireBroker(this.core, 'pauses').pauses.lift(target, by);
    if (!lifted) throw new PawlError('PAUSE_NOT_FOUND', `${JSON.stringify(target)} is not paused.`);
    return lifted;
  }

  private async exists(target: string): Promise<boolean> {
    const { registry, definitions, runs } = this.core;
    if ((await registry.list()).some(({ name }) => name === target || namespaceOf(name) === target))
      return true;
    const [, kind, name = ''] = /^(agent|provider|run):([\w.~-]+)$/.exec(target) ?? [];
    switch (kind) {
      case 'provider':
        return PROVIDERS.some((provider) => provider === name);
      case 'agent':
        return (await definitions.histories()).some((each) => each.kind === 'agent' && each.ref === name);
      case 'run':
        return (
          !name.includes('.') &&
          ((await queuedStartOf(this.core, name)) ?? (await runs.load(name))) !== undefined
        );
      default:
        return false;
    }
  }
}
