export { Host, type HostOptions, type ServiceModule } from './host.ts';
export { Phase } from './probes.ts';
