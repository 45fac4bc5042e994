export * from './element.ts';
export * from './findings.ts';
export * from './parts.ts';
export * from './read.ts';
export * from './task-definition.ts';
