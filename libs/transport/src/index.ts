export { Duties } from './duties.ts';
export { OnJob } from './on-job.ts';
export { QueueTransport } from './queue-transport.ts';
