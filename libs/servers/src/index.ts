export { afterExit } from './after-exit.ts';
export { startNatsCluster, type NatsCluster } from './cluster.ts';
export { currentNats } from './current-nats.ts';
export { freePort, lastingPort } from './free-port.ts';
export { ensureServers } from './install.ts';
export { startNats } from './nats.ts';
export { startRedis } from './redis.ts';
export type { Server } from './server.ts';
export { startOidc, type OidcOptions, type OidcServer } from './oidc.ts';
