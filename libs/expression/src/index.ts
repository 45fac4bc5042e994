export { checkTemplate, renderTemplate, type TemplateProblem } from './template.ts';
export type { Scope } from './evaluate.ts';
export { checkExpression, evaluate, truthOf } from './expression.ts';
export { Meter } from './meter.ts';
