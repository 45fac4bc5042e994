import type { AgentSetup } from '@pawl/agent';
import type { HistoryEvent } from '@pawl/kernel';
import { Runs } from './runs.ts';

/** Runs whose history has an agent's turns only if its spec sets `auditTurns`. */
export class AuditedRuns extends Runs {
  override async shown(id: string, events: HistoryEvent[]): Promise<HistoryEvent[]> {
    if (!events.some(({ type }) => type === 'agent.turn' || type === 'agent.compacted')) return events;
    const { setup } = (await this.load(id))?.state as { setup: AgentSetup };
    return setup.spec.auditTurns ? events : events.flatMap(withoutTurns);
  }
}

function withoutTurns(event: HistoryEvent): HistoryEvent[] {
  if (event.type !== 'agent.compacted') return event.type === 'agent.turn' ? [] : [event];
  const { tokensBefore, tokensAfter } = event.data;
  return [{ ...event, data: { tokensBefore, tokensAfter } }];
}
