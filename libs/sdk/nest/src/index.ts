export { PawlClientProxy, type PawlClientProxyOptions } from './client-proxy.ts';
