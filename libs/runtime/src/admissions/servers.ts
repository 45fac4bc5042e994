import { namespaceOf, PawlError } from '@pawl/kernel';
import type { Catalogue } from './catalogue.ts';

/** Throws if an allowlist names an MCP server whose tools are not known yet. A model without them would guess. */
export function assertServersRegistered(allowlist: readonly string[], { settings, tools }: Catalogue): void {
  const registered = new Set(tools.capabilities.map(({ name }) => namespaceOf(name)));
  const missing = allowlist
    .map(namespaceOf)
    .find((name) => Object.hasOwn(settings.mcp ?? {}, name) && !registered.has(name));
  if (missing === undefined) return;
  throw new PawlError(
    'MCP_UNAVAILABLE',
    `The MCP server ${missing} has not told any tool worker its tools yet. \`pawl doctor\` says why. Start the run again once the server is up.`,
  );
}
