import type { Config } from '@pawl/config';
import type { Connector, Offering, Toolbox, ToolServer } from '@pawl/connectors';
import { PawlError, type Outcome } from '@pawl/kernel';
import type { Log } from '@pawl/ports';
import { createSecrets } from '@pawl/secrets';
import { loadApis } from './apis.ts';

/** What a server writes to its standard error is for a worker's log, not for a command's output. */
const SILENT: Log = { info: () => undefined, warn: () => undefined, error: () => undefined };

interface Selection {
  /** Served beside the configured connectors. */
  readonly more?: readonly Connector[];
  /** The namespaces to keep. By default, all. */
  readonly only?: readonly string[];
  /** Hears what an OpenAPI document leaves out. By default, the log does. */
  readonly notify?: (file: string, notices: readonly string[]) => void;
}

/** What is registered for a namespace. */
export interface NamespaceDescription extends Offering {
  /** Set if its workers are external: whether each tool may be called twice, where it says, and its time limit. */
  readonly external?: {
    readonly repeatable: Readonly<Record<string, boolean | undefined>>;
    readonly timeoutSeconds: Readonly<Record<string, number>>;
  };
}

/** All that a tool worker serves. No server is started or reached yet. */
export async function loadTools(
  config: Config,
  log: Log,
  { more = [], only, notify }: Selection = {},
): Promise<{ toolbox: Toolbox; servers: ToolServer[] }> {
  const { createToolbox, loadConnectors, RESERVED_NAMESPACES } = await import('@pawl/connectors');
  const apis = await loadApis(config, (name) => only?.includes(name) ?? true);
  for (const { file, notices } of apis) {
    if (notify) notify(file, notices);
    else for (const notice of notices) log.warn({ file }, notice);
  }
  const connectors = [...(await loadConnectors(config)), ...apis.map(({ connector }) => connector), ...more];
  const builtIn = [...RESERVED_NAMESPACES, ...connectors.map(({ namespace }) => namespace)];
  const taken = builtIn.find((name) => Object.hasOwn(config.mcp ?? {}, name));
  if (taken !== undefined) {
    const message = `The MCP server "${taken}" has the name of a connector or of Pawl's own tools. Rename it.`;
    throw new PawlError('INVALID_CONFIG', message);
  }
  const servers = await loadServers(config, log);
  const known = [...connectors, ...servers].map(({ namespace }) => namespace);
  const unknown = only?.find((name) => !known.includes(name));
  if (unknown !== undefined) {
    const message = `No connector or MCP server has the namespace "${unknown}". There are: ${known.sort().join(', ')}.`;
    throw new PawlError('INVALID_CONFIG', message);
  }
  const isKept = ({ namespace }: { namespace: string }): boolean => only?.includes(namespace) ?? true;
  return { toolbox: createToolbox(connectors.filter(isKept)), servers: servers.filter(isKept) };
}

/** Describes the external tools as connectors that are never run, so that they pass the same checks. */
function externalTools({ externalTools = {} }: Config): Connector[] {
  const run = (): undefined => undefined;
  return Object.entries(externalTools).map(([namespace, operations]) => ({
    namespace,
    operations: Object.fromEntries(
      Object.entries(operations).map(([name, each]) => [name, { ...each, run }]),
    ),
  }));
}

/** What each namespace has now, the external ones included. Throws if a server does not answer. */
export async function describeTools(
  config: Config,
  only?: readonly string[],
  notify?: Selection['notify'],
): Promise<Map<string, NamespaceDescription>> {
  const { toolbox, servers } = await loadTools(config, SILENT, { more: externalTools(config), only, notify });
  const offerings = new Map<string, NamespaceDescription>();
  for (const namespace of toolbox.namespaces) {
    const capabilities = toolbox.capabilities(namespace);
    const repeatable = Object.fromEntries(capabilities.map(({ name }) => [name, toolbox.repeatable(name)]));
    const timeoutSeconds = Object.fromEntries(
      capabilities.map(({ name }) => [name, toolbox.attemptSeconds(name)]),
    );
    const isExternal = Object.hasOwn(config.externalTools ?? {}, namespace);
    offerings.set(namespace, {
      capabilities,
      prefixes: [],
      ...(isExternal && { external: { repeatable, timeoutSeconds } }),
    });
  }
  for (const [name, offering] of await visit(servers)) {
    if (!offering.ok) throw new PawlError('UNAVAILABLE', offering.error.message);
    offerings.set(name, offering.value);
  }
  return offerings;
}

/** Lists what each configured MCP server offers, and closes the connection. */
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
