export { providerAttributes, responseAttributes } from './attributes.ts';
export type { AgentEvent } from './events.ts';
export { agent } from './machine.ts';
export { checkGates } from './check-gates.ts';
export { NOT_RUN } from './close-transcript.ts';
export { portable } from './portable.ts';
export { setUpAgent, type AgentSetup } from './setup.ts';
export * from './spec/index.ts';
export { CONVERSATION, taskCallId, type AgentState, type Call, type TurnGrant } from './state.ts';
