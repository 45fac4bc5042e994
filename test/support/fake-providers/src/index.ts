export { sampleFile, samplePdf, samplePhoto } from './sample-files.ts';
export type { Reply, SeenRequest } from './script.ts';
export { startFakeProvider } from './server.ts';
