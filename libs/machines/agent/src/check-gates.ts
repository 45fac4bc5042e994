import { OWN_CAPABILITIES, subAgentOf } from '@pawl/calls';
import { covers, namespaceOf, PawlError, RUN_TYPES, type Capability } from '@pawl/kernel';
import { closest } from 'fastest-levenshtein';
import type { AgentSpec } from './spec/spec.ts';

/** What a gate can name. */
interface Known {
  readonly capabilities: readonly Capability[];
  isPublished(agentRef: string): boolean;
}

/** A gate that misspells its tool would let the real one through. Throws `AGENT_SPEC_ERROR`. */
export function checkGates(spec: AgentSpec, known: Known): void {
  if (spec.approvalNamespaces.length === 0) return;
  const tools = [...known.capabilities, ...OWN_CAPABILITIES].map(({ name }) => name).concat(RUN_TYPES);

  for (const gate of spec.approvalNamespaces) {
    const agentRef = subAgentOf(gate);
    if (agentRef !== undefined) {
      if (spec.subAgents.includes(agentRef) || known.isPublished(agentRef)) continue;
      throw misspelt(`${gate}, and no agent ${agentRef} is published.`);
    }
    // Only a case knows its items.
    if (namespaceOf(gate) === 'case' || tools.some((tool) => covers([gate], tool))) continue;
    if (awaitsItsWorker(spec, gate, tools)) continue;
    const [what, names] = gate.includes(':') ? ['tool', tools] : ['namespace', tools.map(namespaceOf)];
    throw misspelt(`${gate}, which is not a registered ${what}. Did you mean ${closest(gate, names)}?`);
  }
}

/** The allowlist spells the namespace as the gate does, and no worker has registered it yet. */
function awaitsItsWorker({ allowedToolNamespaces }: AgentSpec, gate: string, tools: string[]): boolean {
  const namespace = namespaceOf(gate);
  return (
    allowedToolNamespaces.map(namespaceOf).includes(namespace) && !tools.map(namespaceOf).includes(namespace)
  );
}

function misspelt(what: string): PawlError {
  return new PawlError('AGENT_SPEC_ERROR', `approvalNamespaces names ${what}`);
}
