import { parseRef } from '@pawl/capability';
import { cut, LIMITS, PawlError, sameJson, type Admission, type RunType, type Start } from '@pawl/kernel';
import { assertVersionOpen } from '../closed-versions.ts';
import type { Conversations, Founding } from '../conversations.ts';
import type { Definitions } from '../definitions.ts';
import type { Settings } from '../ports.ts';
import { reaches } from '../reach.ts';
import type { Registry } from '../registry.ts';
import { admitAgent } from './agent.ts';
import { admitCase } from './case.ts';
import { Catalogue, parsedCache, type Admit } from './catalogue.ts';
import { admitProcess } from './process.ts';
import { admitWorkflow } from './workflow.ts';

const ADMIT: Record<RunType, Admit> = {
  'agent:run': admitAgent,
  'ai:generate': admitAgent,
  'workflow:run': admitWorkflow,
  'process:start': admitProcess,
  'case:start': admitCase,
};

const TOO_DEEP = { code: 'AGENT_DEPTH_EXCEEDED', message: `Runs may nest ${LIMITS.runDepth} levels deep.` };

/** Looks up what a start refers to, so that the machine which decides on it needs no store. */
export class Admissions {
  private readonly parsed = parsedCache();

  constructor(
    private readonly definitions: Definitions,
    private readonly registry: Registry,
    private readonly conversations: Conversations,
    private readonly settings: Settings,
  ) {}

  async admit(start: Start): Promise<Admission> {
    const { conversationId, startedBy } = start;
    if (conversationId === undefined) return this.resolve(start);

    const founding = await this.conversations.founding(conversationId);
    if (founding) return follow(founding, start, this.settings);
    const admission = await this.resolve(start);
    if (!admission.ok) return admission;
    return follow(
      await this.conversations.found(conversationId, { admission, startedBy }),
      start,
      this.settings,
    );
  }

  /** Resolves a start by itself, whatever its conversation. By default, at the latest revision or its parent's. */
  async resolve(start: Start, revision = start.parent?.revision): Promise<Admission> {
    if (start.id.split('~').length - 1 > LIMITS.runDepth) return { ok: false, error: TOO_DEEP };
    const [definitions, tools] = await Promise.all([this.definitions.at(revision), this.registry.now()]);
    try {
      await assertVersionOpen(start, definitions);
      const ready = await ADMIT[start.type](
        start,
        new Catalogue(definitions, tools, this.settings, this.parsed),
      );
      return { ok: true, revision: definitions.revision, context: start.context ?? {}, ...ready };
    } catch (error) {
      if (!(error instanceof PawlError)) throw error;
      return { ok: false, error: { code: error.code, message: cut(error.message, LIMITS.errorChars) } };
    }
  }
}

/** A later run takes the first one's spec, prompt, tools and context. */
function follow({ admission, startedBy }: Founding, start: Start, settings: Settings): Admission {
  if ((start.confined ?? start.reply !== undefined) && !reaches(start.startedBy, startedBy, settings)) {
    return { ok: false, error: { code: 'FORBIDDEN', message: 'Another caller began this conversation.' } };
  }
  const unused = [
    ...(parseRef(start.input.agentRef as string)?.name === parseRef(admission.ref ?? '')?.name
      ? []
      : ['agentRef']),
    ...(start.context === undefined || sameJson(start.context, admission.context) ? [] : ['context']),
  ].map(
    (field) => `The conversation keeps the ${field} that it began with, so this run's ${field} was not used.`,
  );
  return { ...admission, warnings: [...admission.warnings, ...unused] };
}
