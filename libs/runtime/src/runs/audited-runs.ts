import type { AgentSetup } from '@pawl/agent';
import { Runs } from './runs.ts';

/** Runs whose history has an agent's turns only if its spec sets `auditTurns`. */
export class AuditedRuns extends Runs {
  override async history(...args: Parameters<Runs['history']>): ReturnType<Runs['history']> {
    const page = await super.history(...args);
    const shown = page.events.filter(({ type }) => type !== 'agent.turn');
    if (shown.length === page.events.length) return page;
    const { setup } = (await this.load(args[0]))?.state as { setup: AgentSetup };
    return setup.spec.auditTurns ? page : { ...page, events: shown };
  }
}
