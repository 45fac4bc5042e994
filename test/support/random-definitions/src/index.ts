export * from './case.ts';
export * from './graph.ts';
export * from './plot.ts';
export * from './process.ts';
export { mapping, ours, tag } from './xml.ts';
