import { randomUUID } from 'node:crypto';
import type { Config } from '@pawl/config';
import type { Connector } from '@pawl/connectors';
import type { Host, ServiceModule } from '@pawl/host';
import type { Log } from '@pawl/ports';
import type { Provider } from '@pawl/providers';
import { createSecrets } from '@pawl/secrets';
import { writeOwnerFile } from './connection/owner.ts';
import { tracerOf } from './tracer.ts';

export const SERVICES = ['reducer', 'model', 'tool', 'timer', 'inbox', 'gateway'] as const;
export type Service = (typeof SERVICES)[number];

export interface Launch {
  readonly config: Config;
  readonly log: Log;
  readonly services: readonly Service[];
  /** Replaces the configured and the default port. 0 picks a free one. */
  readonly port?: number;
  /** Replaces the real providers. */
  readonly provider?: Provider;
  /** The providers whose calls `model` takes, and the namespaces whose calls `tool` takes. By default, all. */
  readonly providers?: readonly string[];
  readonly namespaces?: readonly string[];
  /** Served beside the configured ones. */
  readonly connectors?: readonly Connector[];
  /** Started beside the services. */
  readonly modules?: readonly ServiceModule[];
  /** For a command that is gone in a moment: it publishes no configured definitions, and other commands do not connect to it. */
  readonly brief?: boolean;
  /** Started by a command for its own use, so it fires no schedules, and the tokens of other users may be missing. */
  readonly private?: boolean;
}

const GATEWAY_PORT = 7420;

/** Each service's code is loaded only by the processes that run it. */
const MODULES: Record<Service, (launch: Launch) => Promise<ServiceModule>> = {
  reducer: async () => (await import('@pawl/reducer')).ReducerModule,

  async timer({ private: isPrivate }) {
    const { TimerModule, PrivateTimerModule } = await import('@pawl/timer');
    return isPrivate ? PrivateTimerModule : TimerModule;
  },

  async inbox({ config }) {
    return (await import('@pawl/inbox')).InboxModule.notifying(config.webhooks, createSecrets(process.env));
  },

  async gateway({ config, private: isPrivate }) {
    const { GatewayModule } = await import('@pawl/gateway');
    return GatewayModule.on(config, createSecrets(process.env), { private: isPrivate });
  },

  async model({ provider, providers }) {
    const { ModelWorkerModule } = await import('@pawl/model-worker');
    return ModelWorkerModule.calling(
      provider ?? (await import('@pawl/providers')).createProvider(process.env),
      providers,
    );
  },

  async tool({ config, log, connectors, namespaces }) {
    const { ToolWorkerModule } = await import('@pawl/tool-worker');
    const { loadTools } = await import('@pawl/project');
    const { toolbox, servers } = await loadTools(config, log, { more: connectors, only: namespaces });
    return ToolWorkerModule.serving(toolbox, servers);
  },
};

/** Starts services in this process. It resolves when the port is open; await `ready` for the rest. */
export async function launch(options: Launch): Promise<Host> {
  const { config, log, services, modules = [], brief = false } = options;
  const publishes = !brief && (services.includes('reducer') || services.includes('gateway'));
  const definitions = publishes ? await (await import('@pawl/project')).loadDeployment(config) : [];

  const { Host } = await import('@pawl/host');
  const { natsUrl, dbosUrl } = config;
  const engine =
    dbosUrl === undefined ? undefined : await (await import('./dbos.ts')).dbosEngine(dbosUrl, options);
  const served = [...new Set(services)].filter((service) => !engine || service === 'gateway');
  const owner = brief || engine || natsUrl !== undefined ? undefined : randomUUID();
  const host = await Host.start({
    config,
    log,
    tracer: await tracerOf(services, log),
    port: options.port ?? config.port ?? defaultPort(services),
    services: [
      ...(await Promise.all(served.map((service) => MODULES[service](options)))),
      ...(owner
        ? [(await import('./connection/owner-module.ts')).OwnerModule.of(config.dataDir, owner)]
        : []),
      ...modules,
    ],
    definitions,
    engine,
    mayUpgrade: !options.private,
  });

  if (owner)
    writeOwnerFile(config.dataDir, { id: owner, url: host.url, gateway: services.includes('gateway') });
  for (const { file, notices } of definitions) for (const notice of notices) log.warn({ file }, notice);
  return host;
}

function defaultPort(services: readonly Service[]): number {
  const [first] = services;
  return first && !services.includes('gateway') ? GATEWAY_PORT + 1 + SERVICES.indexOf(first) : GATEWAY_PORT;
}
