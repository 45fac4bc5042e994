export { specDefaultsSchema } from './defaults.ts';
export { parseSpec, type ParsedSpec } from './parse.ts';
export { targetOf, type AgentSpec, type ApprovalMode, type SpecDefaults } from './spec.ts';
