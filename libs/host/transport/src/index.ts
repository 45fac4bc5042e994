export { Lifecycle } from './lifecycle.ts';
export { QueueTransport } from './queue-transport.ts';
export { serviceModule } from './service-module.ts';
