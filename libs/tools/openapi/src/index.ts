export { loadApi, type LoadedApi } from './connector.ts';
