export type { PawlOptions } from './options.ts';
export { registerPawl, type Actor, type Approver, type DbosPawl, type TaskFilter } from './library.ts';
