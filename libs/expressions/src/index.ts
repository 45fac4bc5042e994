export { checkTemplate, renderTemplate, valueOfTemplate } from './template.ts';
export { checkExpression, evaluate, truthOf } from './expression.ts';
export { MAX_EXPRESSION_CHARS } from './spans.ts';
export { Meter } from './meter.ts';
