import { parseRef } from '@pawl/calls';
import { covers, PawlError } from '@pawl/kernel';
import type { AgentSpec } from './spec.ts';

/** Another version of a spec, allowed only what the current version allows too. Throws `AGENT_SPEC_ERROR`. */
export function narrowTo(current: AgentSpec, other: AgentSpec): AgentSpec {
  return {
    ...other,
    allowedToolNamespaces: sharedAllowlist(current, other),
    subAgents: sharedRefs(current.subAgents, other.subAgents),
    ...(other.skills && { skills: sharedRefs(current.skills ?? [], other.skills) }),
  };
}

/** The earlier refs whose names are still listed, in whichever version. */
function sharedRefs(now: readonly string[], then: readonly string[]): string[] {
  const names = new Set(now.map((ref) => parseRef(ref)?.name));
  return then.filter((ref) => names.has(parseRef(ref)?.name));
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
