export * from './element.ts';
export * from './findings.ts';
export type { Metamodel } from './parse.ts';
export * from './parts.ts';
export * from './read.ts';
export * from './task-definition.ts';
