import { agent } from '@pawl/agent';
import { bpmn } from '@pawl/bpmn';
import { cmmn } from '@pawl/cmmn';
import { foldEntry, type Entry, type Machines, type Run } from '@pawl/kernel';
import { workflow } from '@pawl/workflow';

export const MACHINES: Machines = {
  'agent:run': agent,
  'ai:generate': agent,
  'workflow:run': workflow,
  'process:start': bpmn,
  'case:start': cmmn,
};

export function foldRun(entries: readonly Entry[]): Run | undefined {
  return entries.reduce<Run | undefined>((run, entry) => foldEntry(MACHINES, run, entry), undefined);
}
