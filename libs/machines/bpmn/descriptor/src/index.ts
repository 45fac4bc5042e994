import { bpmn } from '@pawl/bpmn';
import type { Descriptor } from '@pawl/descriptor';
import { admitProcess } from './admit.ts';
import { processReader } from './reader.ts';

export { parseProcesses } from './reader.ts';

export const bpmnDescriptor = {
  runTypes: ['process:start'],
  inputKeys: { ref: 'processRef', variables: 'variables' },
  reader: processReader,
  admit: admitProcess,
  machine: bpmn,
} satisfies Descriptor;
