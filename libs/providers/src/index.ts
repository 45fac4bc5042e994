export { checkKey } from './endpoint.ts';
export { createProvider, type Provider } from './provider.ts';
export { readHeaders } from './settings/headers.ts';
