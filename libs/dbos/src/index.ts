export type { PawlOptions } from './application.ts';
export { registerPawl, type Actor, type Approver, type DbosPawl, type TaskFilter } from './library.ts';
