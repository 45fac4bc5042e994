export { checkTemplate, renderTemplate, type TemplateProblem } from './template.ts';
export type { Scope } from './evaluate.ts';
