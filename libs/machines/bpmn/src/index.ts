export { collectionsOf, mayName, outputsMayName } from './collections.ts';
export type { ProcessEvent } from './events.ts';
export { bpmn } from './machine.ts';
export type * from './process.ts';
export { setUpProcess } from './setup.ts';
export type { Instance } from './state.ts';
export { messageUri } from './uris.ts';
