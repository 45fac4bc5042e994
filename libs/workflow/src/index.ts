export { boardAfter } from './board-after.ts';
export type { WorkflowOutput } from './ending.ts';
export type { WorkflowEvent } from './events.ts';
export { checkGraph } from './graph/check.ts';
export { DIALECT, type Graph } from './graph/graph.ts';
export { parseGraph, type ParsedGraph } from './graph/parse.ts';
export { workflow } from './machine.ts';
export { setUpWorkflow, type WorkflowSetup } from './setup.ts';
export { MAIN } from './state.ts';
