import { agentDescriptor } from '@pawl/agent-descriptor';
import { bpmnDescriptor } from '@pawl/bpmn-descriptor';
import { cmmnDescriptor } from '@pawl/cmmn-descriptor';
import type { Descriptor, Reader } from '@pawl/descriptor';
import type { RunType } from '@pawl/kernel';
import { workflowDescriptor } from '@pawl/workflow-descriptor';

export type DefinitionKind = 'agent' | 'workflow' | 'process' | 'case';
type Listed<Kind extends DefinitionKind> = Descriptor & { readonly reader: Reader<unknown, Kind> };

/** Every machine, by the kind of its definitions. */
export const DESCRIPTORS: { readonly [Kind in DefinitionKind]: Listed<Kind> } = {
  agent: agentDescriptor,
  workflow: workflowDescriptor,
  process: bpmnDescriptor,
  case: cmmnDescriptor,
};

export const DEFINITION_KINDS = Object.keys(DESCRIPTORS) as [DefinitionKind, ...DefinitionKind[]];

export function descriptorOf(type: RunType): Listed<DefinitionKind> {
  const descriptor = Object.values(DESCRIPTORS).find(({ runTypes }) => runTypes.includes(type));
  if (!descriptor) throw new Error(`No machine's descriptor lists the run type ${type}.`);
  return descriptor;
}
