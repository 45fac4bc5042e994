export { checkKey } from './endpoint.ts';
export { createDispatchers, proxyFor } from './http/proxy.ts';
export { createProvider, type Provider } from './provider.ts';
export { readHeaders } from './settings/headers.ts';
