import { NatsClientProxy, type PawlClientProxyOptions } from './client-proxy.ts';

export type { PawlClientProxyOptions };

/**
 * A `ClientProxy` for Pawl's subjects, on one connection.
 * `emit` gives `{ id }` once JetStream has accepted the message, and `send` gives the final run.
 */
export type PawlClientProxy = NatsClientProxy;

/**
 * An application may have another version of Nest than Pawl, and TypeScript tells the two `ClientProxy` classes
 * apart by their protected members. So the constructor takes on the one that `ClientsModule` asks for.
 */
// eslint-disable-next-line @typescript-eslint/no-unnecessary-type-parameters -- It is inferred from the expected type.
export const PawlClientProxy = NatsClientProxy as new <AppClientProxy = unknown>(
  options?: PawlClientProxyOptions,
) => AppClientProxy & NatsClientProxy;
