import type { JsonObject } from './json.ts';

/** A tool as the registry knows it. */
export interface Capability {
  /** `namespace:operation` */
  readonly name: string;
  readonly description: string;
  /** JSON Schema of the arguments. */
  readonly schema: JsonObject;
  /** Its calls change nothing, so a compaction need not keep them. */
  readonly readOnly?: true;
  /** Its server reads each `format` of the schema in its own way, so Pawl checks none. */
  readonly checksOwnFormats?: true;
  /** What its server says about using all the tools of the namespace. Only the first of them carries it. */
  readonly instructions?: string;
}

/** A namespace names a queue, so it holds nothing that a subject would read as syntax. */
export const NAMESPACE = /^[A-Za-z][A-Za-z0-9_-]{0,63}$/;

export function namespaceOf(tool: string): string {
  return tool.split(':', 1)[0] ?? tool;
}

/** Whether the tool is one that Pawl itself gives an agent. */
export function isOwnTool(tool: string): boolean {
  return tool.startsWith('pawl:');
}

/** Whether a list of namespaces and exact `namespace:operation` names covers the tool. */
export function covers(entries: readonly string[], tool: string): boolean {
  return entries.includes(tool) || (tool.includes(':') && entries.includes(namespaceOf(tool)));
}

/** Marks every request of `http:request`, so that the gateway can refuse what a model sends it. */
export const TOOL_REQUEST_HEADER = 'pawl-tool-request';
