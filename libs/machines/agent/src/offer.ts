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
  return { tools: withAliases([...granted, ...ownTools(spec)]), warnings };
}

/** The tools of Pawl's own that a spec asks for. */
export function ownTools({ askUser, skills = [] }: Allowlist): Capability[] {
  return [...(askUser ? [ASK] : []), ...(skills.length > 0 ? [skillTool(skills)] : [])];
}

function warning(problem: string, names: readonly string[]): string[] {
  return names.length > 0 ? [cut(`${problem}: ${names.join(', ')}.`, LIMITS.errorChars)] : [];
}

/** `ns:op` becomes `ns__op`. A name that must be mangled to fit, or that then clashes, gets a number. */
export function withAliases<C extends Capability>(capabilities: readonly C[]): (C & Tool)[] {
  const taken = new Set<string>();
  return capabilities.map((capability) => {
    const plain = capability.name.replace(':', '__').replace(/[^A-Za-z0-9_-]/g, '_');
    let alias = plain.slice(0, LONGEST_ALIAS);
    for (let n = 2; taken.has(alias); n++) alias = `${plain.slice(0, LONGEST_ALIAS - `_${n}`.length)}_${n}`;
    taken.add(alias);
    return { ...capability, alias };
  });
}

/** The tool that a model means by a name, whether or not it was offered. */
export function toolNamed(tools: readonly Tool[], alias: string): string {
  return tools.find((tool) => tool.alias === alias)?.name ?? alias.replace('__', ':');
}
