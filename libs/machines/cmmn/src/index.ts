export { ITEM_ACTIONS, type CaseCommand } from './commands.ts';
export type { CaseEvent } from './events.ts';
export { cmmn } from './machine.ts';
export * from './model.ts';
export * from './plan.ts';
export { setUpCase } from './setup.ts';
export { ITEM_STATES } from './state.ts';
export { MOST_ITEMS } from './transitions.ts';
