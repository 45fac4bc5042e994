export * from './definitions.ts';
export * from './tools.ts';
