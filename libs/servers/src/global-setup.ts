export { ensureServers as setup } from './install.ts';
