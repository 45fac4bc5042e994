export type { Reply, SeenRequest } from './script.ts';
export { startFakeProvider } from './server.ts';
