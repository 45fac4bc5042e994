import { agent } from '@pawl/agent';
import type { Machines } from '@pawl/kernel';

export const MACHINES: Machines = { 'agent:run': agent, 'ai:generate': agent };
