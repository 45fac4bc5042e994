import { OWN_CAPABILITIES } from '@pawl/calls';
import type { Catalogue } from '@pawl/descriptor';
import { namespaceOf, PawlError } from '@pawl/kernel';

/** Throws if an allowlist names configured tools that are not registered yet. A model without them would guess. */
export function assertToolsRegistered(allowlist: readonly string[], { settings, tools }: Catalogue): void {
  const known = new Set([...OWN_CAPABILITIES, ...tools.capabilities].map(({ name }) => namespaceOf(name)));
  // Only a tool worker loads the connectors, so until one has registered, any namespace may be theirs.
  const awaitsConnectors = tools.capabilities.length === 0 && (settings.connectors?.length ?? 0) > 0;

  for (const missing of allowlist.map(namespaceOf).filter((name) => !known.has(name))) {
    if (Object.hasOwn(settings.mcp ?? {}, missing)) {
      throw new PawlError(
        'MCP_UNAVAILABLE',
        `The MCP server ${missing} has not told any tool worker its tools yet. \`pawl doctor\` says why. Start the run again once the server is up.`,
      );
    }
    const isBuiltIn = missing === 'http' || (missing === 'kb' && settings.kb !== undefined);
    const isConfigured = Object.hasOwn({ ...settings.externalTools, ...settings.openapi }, missing);
    if (isBuiltIn || awaitsConnectors || isConfigured) {
      throw new PawlError(
        'TOOLS_NOT_REGISTERED',
        `The tools of ${missing} are not registered yet. Run \`pawl publish --tools\`, and start the run again.`,
      );
    }
  }
}
