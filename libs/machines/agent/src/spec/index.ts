export { specDefaultsSchema } from './defaults.ts';
export { parseSpec, type ParsedSpec } from './parse.ts';
export { parseSkill, type Skill } from './skill.ts';
export { targetOf, type AgentSpec, type ApprovalMode, type SpecDefaults } from './spec.ts';
