import { ASK, OWN_CAPABILITIES, subAgentCapability, subAgentOf } from '@pawl/calls';
import { covers, cut, isOwnTool, LIMITS, namespaceOf, type Capability, type Grant } from '@pawl/kernel';
import type { AgentSetup, SetupScope } from './setup.ts';
import { skillTool } from './skills.ts';

/** A capability on offer, and the name under which providers see it. */
export interface Tool extends Capability {
  readonly alias: string;
}

type Allowlist = Pick<AgentSetup['spec'], 'allowedToolNamespaces' | 'subAgents' | 'askUser' | 'skills'>;

const LONGEST_ALIAS = 64;

export function allows(spec: Allowlist, tool: string): boolean {
  const subAgent = subAgentOf(tool);
  return subAgent === undefined
    ? covers(spec.allowedToolNamespaces, tool)
    : spec.subAgents.includes(subAgent);
}

/** Only a root agent, which has no grant, gets the workflow tools. */
export function isGranted(grant: Grant | undefined, tool: string): boolean {
  return (
    !grant || isOwnTool(tool) || (namespaceOf(tool) !== 'workflow' && covers(grant.tools ?? [tool], tool))
  );
}

/** The tools that the allowlist grants, and warnings about the entries that grant none. */
export function offerTools(
  spec: Allowlist,
  { capabilities, subAgents }: SetupScope,
): { tools: Tool[]; warnings: string[] } {
  const granted = [
    ...capabilities,
    ...OWN_CAPABILITIES,
    ...[...subAgents].map(([ref, description]) => subAgentCapability(ref, description)),
  ].filter(({ name }) => !isOwnTool(name) && allows(spec, name));

  const unknown = spec.allowedToolNamespaces.filter(
    (entry) => !granted.some(({ name }) => covers([entry], name)),
  );
  const unpublished = spec.subAgents.filter((ref) => !subAgents.has(ref));
  const warnings = [
    ...warning('allowedToolNamespaces names what no tool worker has registered', unknown),
    ...warning('subAgents names what is not published', unpublished),
  ];
  // A server's instructions go into the system prompt, and so need no second copy in the journal.
  const offered = granted.map(({ instructions: _, ...capability }) => capability);
  return { tools: withAliases([...offered, ...ownTools(spec)]), warnings };
}

/** The tools of Pawl's own that a spec asks for. */
export function ownTools({ askUser, skills = [] }: Allowlist): Capability[] {
  return [...(askUser ? [ASK] : []), ...(skills.length > 0 ? [skillTool(skills)] : [])];
}

function warning(problem: string, names: readonly string[]): string[] {
  return names.length > 0 ? [cut(`${problem}: ${names.join(', ')}.`, LIMITS.errorChars)] : [];
}

/**
 * `ns:op` becomes `ns__op`, with `_` for what providers refuse. Of names that then clash, one that needed no
 * change keeps it, and the others end in a hash of their own name. So no alias depends on the order of the tools.
 */
export function withAliases<C extends Capability>(capabilities: readonly C[]): (C & Tool)[] {
  const claimants = new Map<string, string[]>();
  for (const { name } of capabilities) {
    const alias = fitted(name);
    claimants.set(alias, [...(claimants.get(alias) ?? []), name]);
  }
  const taken = new Set(claimants.keys());
  return capabilities.map((capability) => {
    const { name } = capability;
    const plain = fitted(name);
    const rivals = claimants.get(plain) ?? [];
    const [owner] =
      rivals.length === 1 ? rivals : rivals.filter((each) => each.replace(':', '__') === plain).sort();
    let alias = plain;
    for (let seed = name; owner !== name && taken.has(alias); seed += '+') {
      const suffix = `_${hashOf(seed)}`;
      alias = plain.slice(0, LONGEST_ALIAS - suffix.length) + suffix;
    }
    taken.add(alias);
    return { ...capability, alias };
  });
}

function fitted(name: string): string {
  return name
    .replace(':', '__')
    .replace(/[^A-Za-z0-9_-]/g, '_')
    .slice(0, LONGEST_ALIAS);
}

/** FNV-1a, in at most seven characters. */
function hashOf(text: string): string {
  let hash = 0x811c9dc5;
  for (let index = 0; index < text.length; index++)
    hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193);
  return (hash >>> 0).toString(36);
}

/** The tool that a model means by a name, whether or not it was offered. */
export function toolNamed(tools: readonly Tool[], alias: string): string {
  return tools.find((tool) => tool.alias === alias)?.name ?? alias.replace('__', ':');
}
