export { checkTemplate, renderTemplate, valueOfTemplate, type TemplateProblem } from './template.ts';
export type { Scope } from './evaluate.ts';
export { checkExpression, evaluate, truthOf } from './expression.ts';
export { MAX_EXPRESSION_CHARS } from './spans.ts';
export { Meter } from './meter.ts';
