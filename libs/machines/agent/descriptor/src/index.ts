import { agent } from '@pawl/agent';
import type { Descriptor } from '@pawl/descriptor';
import { admitAgent } from './admit.ts';
import { agentReader } from './reader.ts';

export { agentReader };

export const agentDescriptor = {
  runTypes: ['agent:run', 'ai:generate'],
  inputKeys: { ref: 'agentRef' },
  reader: agentReader,
  admit: admitAgent,
  machine: agent,
} satisfies Descriptor;
