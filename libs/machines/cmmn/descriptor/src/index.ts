import { cmmn } from '@pawl/cmmn';
import type { Descriptor } from '@pawl/descriptor';
import { admitCase } from './admit.ts';
import { caseReader } from './reader.ts';

export { parseCase } from './reader.ts';

export const cmmnDescriptor = {
  runTypes: ['case:start'],
  inputKeys: { ref: 'caseRef', variables: 'variables' },
  reader: caseReader,
  admit: admitCase,
  machine: cmmn,
} satisfies Descriptor;
