import { parseRef, parseSpec, setUpAgent, type ParsedSpec, type SpecDefaults } from '@pawl/agent';
import { cut, LIMITS, PawlError, sameJson, type Admission, type Start } from '@pawl/kernel';
import { formatProblem } from '@pawl/schema';
import { LRUCache } from 'lru-cache';
import type { Conversations, Founding } from './conversations.ts';
import type { Definitions, Revision } from './definitions.ts';
import type { Registry } from './registry.ts';

/** Looks up what a start refers to, so that the machine which decides on it needs no store. */
export class Admissions {
  /** By `name@version`, whose content never changes. */
  private readonly specs = new LRUCache<string, ParsedSpec>({ max: 1000 });

  constructor(
    private readonly definitions: Definitions,
    private readonly registry: Registry,
    private readonly conversations: Conversations,
    private readonly defaults: SpecDefaults,
  ) {}

  async admit(start: Start): Promise<Admission> {
    const { conversationId, startedBy } = start;
    if (conversationId === undefined) return this.resolve(start);

    const founding = await this.conversations.founding(conversationId);
    if (founding) return follow(founding, start);
    const admission = await this.resolve(start);
    if (!admission.ok) return admission;
    return follow(await this.conversations.found(conversationId, { admission, startedBy }), start);
  }

  /** Resolves a start by itself, whatever its conversation. By default, at the latest revision or its parent's. */
  async resolve(
    { type, input, context = {}, parent }: Start,
    revision = parent?.revision,
  ): Promise<Admission> {
    const [definitions, capabilities] = await Promise.all([
      this.definitions.at(revision),
      this.registry.list(),
    ]);
    const wanted = input.agentRef as string;
    const found = this.find(definitions, wanted);
    if (!found)
      return specError(`No agent ${JSON.stringify(wanted)} is published. Publish it with \`pawl publish\`.`);
    const { ref, parsed } = found;
    if (!parsed.ok)
      return specError(parsed.problems.map((problem) => formatProblem(ref, problem)).join('\n'));

    const subAgents = new Map<string, string | undefined>();
    for (const name of parsed.spec.subAgents) {
      const subAgent = this.find(definitions, name)?.parsed;
      if (subAgent) subAgents.set(name, subAgent.ok ? subAgent.spec.description : undefined);
    }
    try {
      const ready = setUpAgent(type, parsed.spec, { inputs: input, context, capabilities, subAgents });
      return { ok: true, ref, revision: definitions.revision, context, ...ready };
    } catch (error) {
      if (error instanceof PawlError) return specError(`${ref}: ${error.message}`);
      throw error;
    }
  }

  private find(definitions: Revision, wanted: string): { ref: string; parsed: ParsedSpec } | undefined {
    const found = definitions.resolve('agent', wanted);
    if (!found) return undefined;
    const parsed = this.specs.get(found.ref) ?? parseSpec(found.source, this.defaults);
    this.specs.set(found.ref, parsed);
    return { ref: found.ref, parsed };
  }
}

/** A later run takes the first one's spec, prompt, tools and context. */
function follow({ admission, startedBy }: Founding, start: Start): Admission {
  if ((start.confined ?? start.reply?.caller !== undefined) && start.startedBy !== startedBy) {
    return { ok: false, error: { code: 'FORBIDDEN', message: 'Another caller began this conversation.' } };
  }
  const unused = [
    ...(parseRef(start.input.agentRef as string)?.name === parseRef(admission.ref)?.name ? [] : ['agentRef']),
    ...(start.context === undefined || sameJson(start.context, admission.context) ? [] : ['context']),
  ].map(
    (field) => `The conversation keeps the ${field} that it began with, so this run's ${field} was not used.`,
  );
  return { ...admission, warnings: [...admission.warnings, ...unused] };
}

function specError(message: string): Admission {
  return { ok: false, error: { code: 'AGENT_SPEC_ERROR', message: cut(message, LIMITS.errorChars) } };
}
