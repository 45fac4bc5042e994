import type { Engine } from '@pawl/host';
import { messageOf, PawlError } from '@pawl/kernel';
import { loadTools } from '@pawl/project';
import type { Launch } from './launch.ts';

const SDK = '@dbos-inc/dbos-sdk';

/** On the DBOS host, one workflow does for a run what five services do elsewhere. Only the gateway stays one. */
export async function dbosEngine(url: string, options: Launch): Promise<Engine> {
  const { config, log, services, brief, provider, connectors } = options;
  const others = new Set(services.filter((service) => service !== 'gateway'));
  const carries = !brief && others.size > 0;
  if (carries && others.size < 5) {
    throw new PawlError(
      'INVALID_CONFIG',
      'The DBOS host does not offer services one by one. Serve "all" or "gateway", or unset PAWL_DBOS_URL.',
    );
  }
  const { openEngine } = await import('@pawl/dbos/engine').catch((error: unknown) => {
    if (!messageOf(error).includes(`'${SDK}'`)) throw error;
    throw new PawlError(
      'INVALID_CONFIG',
      `PAWL_DBOS_URL needs DBOS, installed beside pawl: npm install ${SDK}`,
    );
  });
  if (!carries) return openEngine(url, config, log);
  return openEngine(url, config, log, async () => ({
    provider: provider ?? (await import('@pawl/llm')).createProvider(process.env),
    ...(await loadTools(config, log, connectors)),
  }));
}
