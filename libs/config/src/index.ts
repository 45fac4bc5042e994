export { loadConfig, type Config } from './config.ts';
export { readDefinitions } from './definitions.ts';
