import type { Engine } from '@pawl/host';
import { PawlError } from '@pawl/kernel';
import { loadTools } from '@pawl/project';
import type { Launch } from './launch.ts';
import { tracerOf } from './tracer.ts';

/** On the DBOS host, one workflow does for a run what five services do elsewhere. Only the gateway stays one. */
export async function dbosEngine(url: string, options: Launch): Promise<Engine> {
  const { config, log, services, brief, provider, connectors } = options;
  const others = new Set(services.filter((service) => service !== 'gateway'));
  const carries = !brief && others.size > 0;
  if (carries && (others.size < 5 || options.providers || options.namespaces)) {
    throw new PawlError(
      'INVALID_CONFIG',
      'The DBOS host does not offer services or queues one by one. Serve "all" or "gateway", or unset PAWL_DBOS_URL.',
    );
  }
  const openEngine = await (await import('@pawl/dbos/command')).loadEngine();
  const ports = { log, tracer: await tracerOf(services, log) };
  if (!carries) return openEngine(url, config, ports);
  return openEngine(url, config, ports, async () => ({
    provider: provider ?? (await import('@pawl/providers')).createProvider(process.env),
    ...(await loadTools(config, log, { more: connectors })),
  }));
}
