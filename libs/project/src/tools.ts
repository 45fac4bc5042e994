import type { Log } from '@pawl/broker';
import type { Config } from '@pawl/config';
import type { Connector, Offering, Toolbox, ToolServer } from '@pawl/connectors';
import { PawlError, type Outcome } from '@pawl/kernel';
import { createSecrets } from '@pawl/secrets';

/** What a server writes to its standard error is for a worker's log, not for a command's output. */
const SILENT: Log = { info: () => undefined, warn: () => undefined, error: () => undefined };

/** All that a tool worker serves. No server is started or reached yet. */
export async function loadTools(
  config: Config,
  log: Log,
  more: readonly Connector[] = [],
): Promise<{ toolbox: Toolbox; servers: ToolServer[] }> {
  const { createToolbox, loadConnectors, RESERVED_NAMESPACES } = await import('@pawl/connectors');
  const toolbox = createToolbox([...(await loadConnectors(config)), ...more]);
  const taken = [...RESERVED_NAMESPACES, ...toolbox.namespaces].find((name) =>
    Object.hasOwn(config.mcp ?? {}, name),
  );
  if (taken !== undefined) {
    const message = `The MCP server "${taken}" has the name of a connector or of Pawl's own tools. Rename it.`;
    throw new PawlError('INVALID_CONFIG', message);
  }
  return { toolbox, servers: await loadServers(config, log) };
}

/** What each namespace has now. Throws if a server does not answer. */
export async function describeTools(config: Config): Promise<Map<string, Offering>> {
  const { toolbox, servers } = await loadTools(config, SILENT);
  const offerings = new Map<string, Offering>(
    toolbox.namespaces.map((name) => [name, { capabilities: toolbox.capabilities(name), prefixes: [] }]),
  );
  for (const [name, offering] of await visit(servers)) {
    if (!offering.ok) throw new PawlError('UNAVAILABLE', offering.error.message);
    offerings.set(name, offering.value);
  }
  return offerings;
}

/** Asks each configured server what it has, and lets it go. */
export async function describeServers(config: Config): Promise<[string, Outcome<Offering>][]> {
  return visit(await loadServers(config, SILENT));
}

function visit(servers: readonly ToolServer[]): Promise<[string, Outcome<Offering>][]> {
  return Promise.all(
    servers.map(async (server): Promise<[string, Outcome<Offering>]> => {
      const offering = await server.describe();
      await server.close();
      return [server.namespace, offering];
    }),
  );
}

async function loadServers({ mcp = {} }: Config, log: Log): Promise<ToolServer[]> {
  if (Object.keys(mcp).length === 0) return [];
  const { McpToolServer } = await import('@pawl/mcp');
  const secrets = createSecrets(process.env);
  return Object.entries(mcp).map(([name, settings]) => new McpToolServer(name, settings, secrets, log));
}
