import type { ParsedProcesses } from '@pawl/bpmn-reader';
import type { ParsedCase } from '@pawl/cmmn-reader';
import { allNodes, type ParsedGraph } from '@pawl/workflow';

/** A place at which a run waits for people. */
export interface HumanStep {
  readonly id: string;
  /** Who is asked, as the definition writes it. */
  readonly groups: readonly string[];
}

export function humanStepsOfWorkflow(parsed: ParsedGraph): HumanStep[] {
  if (!parsed.ok) return [];
  return [...allNodes(parsed.graph)].flatMap(([path, { kind, approvers = [] }]) =>
    kind === 'human' ? { id: path.filter((step) => step !== 'nodes').join('/'), groups: approvers } : [],
  );
}

export function humanStepsOfProcesses(parsed: ParsedProcesses): HumanStep[] {
  if (!parsed.ok) return [];
  return parsed.processes
    .flatMap(({ nodes }) => Object.values(nodes))
    .flatMap((node) => (node.kind === 'user' ? { id: node.id, groups: node.groups } : []));
}

/** In a case, an item also waits for people if one of them must start it, or make it occur. */
export function humanStepsOfCase(parsed: ParsedCase): HumanStep[] {
  if (!parsed.ok) return [];
  return Object.values(parsed.model.items).flatMap((item) => {
    const { id, kind, roles, manualActivation } = item;
    if (kind === 'humanTask' && item.blocking) return { id, groups: item.groups };
    return kind === 'userEventListener' || manualActivation !== undefined ? { id, groups: roles } : [];
  });
}

/** The ids of the steps that the other version lacks, or lets someone else answer. */
export function missingSteps(steps: readonly HumanStep[], other: readonly HumanStep[]): string[] {
  const keyOf = ({ id, groups }: HumanStep): string => JSON.stringify([id, ...groups.toSorted()]);
  const present = new Set(other.map(keyOf));
  return steps.filter((step) => !present.has(keyOf(step))).map(({ id }) => id);
}
