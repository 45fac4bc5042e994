// FEEL has an entry of its own, so that the console, which checks only CEL, does not bundle its library.
export { checkFeel } from './check.ts';
export { evaluateFeel, type Evaluation, type FeelScope } from './evaluate.ts';
export { namesInFeel } from './names.ts';
