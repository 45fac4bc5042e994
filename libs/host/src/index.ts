export type { ServiceModule } from './create-app.ts';
export { Host, type HostOptions } from './host.ts';
export { Phase } from './probes.ts';
