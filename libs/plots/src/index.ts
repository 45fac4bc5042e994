export * from './graph.ts';
export * from './plot.ts';
