import { addAbortListener } from 'node:events';
import { LIMITS, type Capability, type Fault, type JsonObject, type Outcome } from '@pawl/kernel';
import { Redactor } from '@pawl/secrets';
import { attempt, fault, parseArguments } from './attempt.ts';
import { compileConnector, invalidConnector, type Tool } from './compile.ts';
import type { CallContext, Connector } from './define.ts';

/** The tools that one process serves. */
export interface Toolbox {
  readonly namespaces: readonly string[];
  /** In order of name, and the same for the same definitions. */
  capabilities(namespace: string): Capability[];
  has(tool: string): boolean;
  /**
   * Whether a call may be made again when its outcome is unknown, or undefined if the operation does not say.
   * An unknown tool runs nothing, so it may.
   */
  repeatable(tool: string): boolean | undefined;
  /** How long one attempt may take. The caller enforces it. */
  attemptSeconds(tool: string): number;
  /** The fault with which `call` would end before it reached the handler, if any. Never rejects. */
  check(tool: string, args: JsonObject): Promise<Fault | undefined>;
  /**
   * Failure is an outcome. Rejects only when the signal aborts, without waiting for the handler.
   * `confirm` is awaited once the arguments are checked, as a last chance to abort the signal.
   */
  call(tool: string, args: JsonObject, context: CallContext, confirm?: () => Promise<void>): Promise<Outcome>;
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
  // Handlers run in this process, so they can quote any secret that it holds.
  const redactor = new Redactor(process.env);

  return {
    namespaces: [...byNamespace.keys()].sort(),
    capabilities: (namespace) =>
      (byNamespace.get(namespace) ?? []).map(({ capability }) => structuredClone(capability)),
    has: (name) => byName.has(name),
    repeatable: (name) => (byName.has(name) ? byName.get(name)?.repeatable : true),
    attemptSeconds: (name) => byName.get(name)?.timeoutSeconds ?? LIMITS.toolAttemptSeconds,
    async check(name, args) {
      const tool = byName.get(name);
      const parsed = tool ? await parseArguments(tool, args, redactor) : unresolved(name);
      return parsed.ok ? undefined : parsed;
    },
    async call(name, args, context, confirm) {
      context.signal.throwIfAborted();
      const tool = byName.get(name);
      if (!tool) return unresolved(name);
      return unlessAborted(attempt(tool, args, context, redactor, confirm), context.signal);
    },
  };
}

function unresolved(name: string): Fault {
  return fault('TOOL_UNRESOLVED', `No connector has the tool ${name}.`);
}

export async function unlessAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  let listener: Disposable | undefined;
  await Promise.race([work, new Promise((resolve) => (listener = addAbortListener(signal, resolve)))]);
  listener?.[Symbol.dispose]();
  signal.throwIfAborted();
  return work;
}
