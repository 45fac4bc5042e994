export * from './people.ts';
export * from './schedule.ts';
export * from './task-definition.ts';
export * from './term.ts';
