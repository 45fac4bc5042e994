import { descriptorOf } from '@pawl/definitions';
import {
  cut,
  grantOf,
  LIMITS,
  PawlError,
  sameJson,
  type Admission,
  type Failure,
  type Json,
  type Start,
} from '@pawl/kernel';
import { assertVersionOpen } from '../definitions/closed-versions.ts';
import type { Definitions } from '../definitions/definitions.ts';
import type { Registry } from '../definitions/registry.ts';
import type { Settings } from '../ports.ts';
import { conversationConflict, type Conversations, type Founding } from '../runs/conversations.ts';
import { reaches } from '../runs/reach.ts';
import { parsedCache, PublishedCatalogue } from './catalogue.ts';
import { allowsContext, definitionRefusal } from './confinement.ts';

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

  /**
   * A run of a conversation is set up from its own inputs, with the context that the conversation began with.
   * It begins a conversation that was deleted only if it `isWanted`, since it may be a start of that very one.
   */
  async admit(start: Start, isWanted?: () => Promise<boolean>): Promise<Admission> {
    const { conversationId, startedBy } = start;
    if (conversationId === undefined) return this.resolve(start);

    let founding = await this.conversations.founding(conversationId);
    if (!founding) {
      const admission = await this.resolve(start);
      if (!admission.ok) return admission;
      const first = { admission: { ref: admission.ref, context: admission.context }, startedBy };
      founding = await this.conversations.found(conversationId, first, isWanted);
      if (sameJson(founding as unknown as Json, first)) return admission;
    }
    const error = this.refusalToJoin(founding, start);
    return error ? { ok: false, error } : this.resolve({ ...start, context: founding.admission.context });
  }

  /** Why the start cannot join its conversation, as that stands now. */
  async conversationRefusal(start: Start): Promise<Failure | undefined> {
    if (start.conversationId === undefined) return undefined;
    const founding = await this.conversations.founding(start.conversationId);
    return founding && this.refusalToJoin(founding, start);
  }

  /** Resolves a start by itself, whatever its conversation. By default, at the latest revision or its parent's. */
  async resolve(start: Start, revision = start.parent?.revision): Promise<Admission> {
    if (start.id.split('~').length - 1 > LIMITS.runDepth) return { ok: false, error: TOO_DEEP };
    const refusal = definitionRefusal(start);
    if (refusal) return { ok: false, error: refusal };
    const [definitions, tools] = await Promise.all([this.definitions.at(revision), this.registry.now()]);
    try {
      await assertVersionOpen(start, definitions);
      const ready = await descriptorOf(start.type).admit(
        start,
        new PublishedCatalogue(definitions, tools, this.settings, this.parsed, this.namesOpenTo(start)),
      );
      return { ok: true, revision: definitions.revision, context: start.context ?? {}, ...ready };
    } catch (error) {
      if (!(error instanceof PawlError)) throw error;
      return { ok: false, error: { code: error.code, message: cut(error.message, LIMITS.errorChars) } };
    }
  }

  /**
   * A node can ask an agent's model without starting a run. In a graph that no author published, it may name only
   * the caller's definitions and the agent that is configured for all graphs.
   */
  private namesOpenTo(start: Start): readonly string[] | undefined {
    const { inline } = descriptorOf(start.type).inputKeys;
    if (inline === undefined || !start.input[inline] || grantOf(start)?.vouched) return undefined;
    return start.confinement?.definitions?.concat(this.settings.workflows?.agentRef?.split('@')[0] ?? []);
  }

  private refusalToJoin(founding: Founding, start: Start): Failure | undefined {
    const { confinement = {}, context = {} } = start;
    const isConfined = start.confined ?? start.reply !== undefined;
    const isAnothers = isConfined && !reaches(start.startedBy, founding.startedBy, this.settings);
    if (isAnothers || !allowsContext(confinement, founding.admission.context)) {
      return { code: 'FORBIDDEN', message: 'Another caller began this conversation.' };
    }
    // A start that has only its token's context gave none of its own, and so takes the conversation's.
    const gaveNone = sameJson(context, confinement.context ?? {});
    return conversationConflict(founding, gaveNone ? { ...start, context: undefined } : start);
  }
}
