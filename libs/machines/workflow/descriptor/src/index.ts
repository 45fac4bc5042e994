import { workflow } from '@pawl/workflow';
import type { Descriptor } from '@pawl/descriptor';
import { admitWorkflow } from './admit.ts';
import { workflowReader } from './reader.ts';

export const workflowDescriptor = {
  runTypes: ['workflow:run'],
  inputKeys: { ref: 'workflowRef', inline: 'workflow', variables: 'board' },
  reader: workflowReader,
  admit: admitWorkflow,
  machine: workflow,
} satisfies Descriptor;
