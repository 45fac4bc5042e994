import { agent } from '@pawl/agent';
import { evolve, type Entry, type Machines, type Run } from '@pawl/kernel';
import { workflow } from '@pawl/workflow';

export const MACHINES: Machines = { 'agent:run': agent, 'ai:generate': agent, 'workflow:run': workflow };

export function foldRun(entries: readonly Entry[]): Run | undefined {
  return entries.reduce<Run | undefined>(
    (run, { events, at }) => evolve(MACHINES, run, events, at),
    undefined,
  );
}
