import { addAbortListener } from 'node:events';
import type { Capability, JsonObject, Outcome } from '@pawl/kernel';
import { attempt, fault } from './attempt.ts';
import { compileConnector, invalidConnector, type Tool } from './compile.ts';
import type { CallContext, Connector } from './define.ts';

/** The tools that one process serves. */
export interface Toolbox {
  readonly namespaces: readonly string[];
  /** In order of name, and the same for the same definitions. */
  capabilities(namespace: string): Capability[];
  has(tool: string): boolean;
  /** Failure is an outcome. Rejects only when the signal aborts, without waiting for the handler. */
  call(tool: string, args: JsonObject, context: CallContext): Promise<Outcome>;
}

/** Throws `INVALID_CONNECTOR`, naming the cause. */
export function createToolbox(connectors: readonly Connector[]): Toolbox {
  const byNamespace = new Map<string, Tool[]>();
  for (const { namespace, tools } of connectors.map(compileConnector)) {
    if (byNamespace.has(namespace)) {
      throw invalidConnector(`Two connectors have the namespace "${namespace}". Merge them, or rename one.`);
    }
    byNamespace.set(namespace, tools);
  }
  const byName = new Map([...byNamespace.values()].flat().map((tool) => [tool.capability.name, tool]));

  return {
    namespaces: [...byNamespace.keys()].sort(),
    capabilities: (namespace) =>
      (byNamespace.get(namespace) ?? []).map(({ capability }) => structuredClone(capability)),
    has: (name) => byName.has(name),
    async call(name, args, context) {
      context.signal.throwIfAborted();
      const tool = byName.get(name);
      if (!tool) return fault('TOOL_UNRESOLVED', `No connector has the tool ${name}.`);
      return unlessAborted(attempt(tool, args, context), context.signal);
    },
  };
}

async function unlessAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  let listener: Disposable | undefined;
  await Promise.race([work, new Promise((resolve) => (listener = addAbortListener(signal, resolve)))]);
  listener?.[Symbol.dispose]();
  signal.throwIfAborted();
  return work;
}
