import type { Config } from '@pawl/config';
import type { Connector } from '@pawl/connectors';
import { PawlError } from '@pawl/kernel';
import { createSecrets } from '@pawl/secrets';

/** A configured OpenAPI document, read as a connector. */
export interface ConfiguredApi {
  readonly file: string;
  readonly connector: Connector;
  readonly notices: readonly string[];
}

type ApiConfig = Partial<Pick<Config, 'openapi' | 'mcp' | 'externalTools' | 'kb'>>;

/** Reads the documents of the namespaces that are wanted, and no others. Throws `INVALID_CONFIG`. */
export async function loadApis(
  { openapi = {}, mcp, externalTools, kb }: ApiConfig,
  isWanted: (namespace: string) => boolean = () => true,
): Promise<ConfiguredApi[]> {
  const apis: ConfiguredApi[] = [];
  for (const [namespace, settings] of Object.entries(openapi).filter(([name]) => isWanted(name))) {
    const [{ RESERVED_NAMESPACES }, { loadApi }] = await Promise.all([
      import('@pawl/connectors'),
      import('@pawl/openapi'),
    ]);
    const taken = [
      ...RESERVED_NAMESPACES,
      'http',
      ...Object.keys({ ...mcp, ...externalTools, ...(kb && { kb }) }),
    ];
    if (taken.includes(namespace)) {
      const message = `openapi.${namespace} has the name of an MCP server, of external tools or of Pawl's own. Rename it.`;
      throw new PawlError('INVALID_CONFIG', message);
    }
    apis.push({
      file: settings.document,
      ...(await loadApi(namespace, settings, createSecrets(process.env))),
    });
  }
  return apis;
}
