export * from './people.ts';
export * from './schedule.ts';
export * from './task-definition.ts';
export * from './term.ts';
export * from './reads.ts';
export * from './seals.ts';
export * from './unmapped.ts';
export * from './budget.ts';
