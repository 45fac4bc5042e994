export { Retention } from './retention/retention.ts';
export { Sweeper } from './retention/sweeper.ts';
export { Timers } from './timers.ts';
