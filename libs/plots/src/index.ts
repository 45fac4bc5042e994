export * from './case.ts';
export * from './graph.ts';
export * from './plot.ts';
export * from './process.ts';
