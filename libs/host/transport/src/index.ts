export { Lifecycle } from './lifecycle.ts';
export { OnJob } from './on-job.ts';
export { QueueTransport } from './queue-transport.ts';
