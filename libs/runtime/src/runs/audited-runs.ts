import type { AgentSetup } from '@pawl/agent';
import type { HistoryEvent } from '@pawl/kernel';
import { Runs } from './runs.ts';

/** Runs whose history has an agent's turns only if its spec sets `auditTurns`. */
export class AuditedRuns extends Runs {
  override async shown(id: string, events: HistoryEvent[]): Promise<HistoryEvent[]> {
    const others = events.filter(({ type }) => type !== 'agent.turn');
    if (others.length === events.length) return events;
    const { setup } = (await this.load(id))?.state as { setup: AgentSetup };
    return setup.spec.auditTurns ? events : others;
  }
}
