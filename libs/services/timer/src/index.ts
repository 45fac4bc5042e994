export { Retention } from './retention/retention.ts';
export { timerService } from './service.ts';
