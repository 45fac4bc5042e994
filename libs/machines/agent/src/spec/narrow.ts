import { parseRef } from '@pawl/calls';
import { covers, PawlError } from '@pawl/kernel';
import type { AgentSpec } from './spec.ts';

/** Another version of a spec, allowed only what the current version allows too. Throws `AGENT_SPEC_ERROR`. */
export function narrowTo(current: AgentSpec, other: AgentSpec): AgentSpec {
  const subAgents = new Set(current.subAgents.map((ref) => parseRef(ref)?.name));
  return {
    ...other,
    allowedToolNamespaces: sharedAllowlist(current, other),
    subAgents: other.subAgents.filter((ref) => subAgents.has(parseRef(ref)?.name)),
  };
}

function sharedAllowlist(current: AgentSpec, other: AgentSpec): readonly string[] {
  const [now, then] = [current.allowedToolNamespaces, other.allowedToolNamespaces];
  const shared = [
    ...then.filter((entry) => covers(now, entry)),
    ...now.filter((entry) => covers(then, entry)),
  ];
  // An agent that is now governed by a case may call nothing by itself.
  if (other.mode !== 'case') return current.mode === 'case' ? [] : [...new Set(shared)];

  // In case mode, an empty list allows all that the case offers.
  if (current.mode === 'case' && now.length === 0) return then;
  const allowed = then.length === 0 ? now : [...new Set(shared)];
  if (allowed.length > 0) return allowed;
  throw new PawlError('AGENT_SPEC_ERROR', 'The current version allows none of the tools of this one.');
}
