export { normalizeSource } from '@pawl/schema';
export { specDefaultsSchema } from './defaults.ts';
export { parseSpec, type ParsedSpec } from './parse.ts';
export { parseRef, REF } from './ref.ts';
export type { AgentSpec, ApprovalMode, SpecDefaults } from './spec.ts';
