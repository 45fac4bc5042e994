import { createHash } from 'node:crypto';
import { CONVERSATION, type TurnGrant } from '@pawl/agent';
import { parseRef } from '@pawl/calls';
import { sameJson, type Admitted, type Event, type Failure, type Start, type WhenBusy } from '@pawl/kernel';
import type { Dispatch, Head } from '@pawl/ports';
import { decodeEntry } from '@pawl/protocol';
import type { Jobs } from '../jobs/jobs.ts';
import { Ledger, type Store } from '../journal/ledger.ts';

/** What the first run fixes for all that follow: the agent, the context and whose conversation it is. */
export interface Founding {
  readonly admission: Pick<Admitted, 'ref' | 'context'>;
  readonly startedBy?: string;
}

type ConversationEvent =
  | Event<'conversation.founded', Founding>
  | Event<'conversation.joined', { runId: string; whenBusy?: WhenBusy }>
  /** `completed` says that the run had its turn, however it then ended. */
  | Event<'conversation.left', { runId: string; completed: boolean }>
  /** These runs are erased. They had left, and no other run had its turn after one of them. */
  | Event<'conversation.forgot', { runIds: readonly string[] }>;

interface State {
  readonly beganAt?: number;
  readonly founding?: Founding;
  /** It is the turn of the first in line. */
  readonly line: readonly string[];
  /** Of those in line that do not simply queue. */
  readonly whenBusy: ReadonlyMap<string, WhenBusy>;
  readonly left: ReadonlySet<string>;
  /** The runs that had their turn, in that order. */
  readonly turns: readonly string[];
}

/** Lets the runs of each conversation go one at a time, in the order they joined. */
export class Conversations {
  private readonly ledger: Ledger<State, ConversationEvent>;

  constructor(
    private readonly store: Store,
    private readonly jobs: Jobs,
  ) {
    this.ledger = new Ledger(store, {
      kind: 'conversation',
      initial: { line: [], whenBusy: new Map<string, WhenBusy>(), left: new Set<string>(), turns: [] },
      fold: (state: State, { events, at }) => events.reduce(evolve, { beganAt: at, ...state }),
    });
  }

  async founding(id: string): Promise<Founding | undefined> {
    return (await this.ledger.load(logOf(id))).founding;
  }

  /** Gives the founding that holds, which is another's if that came first. */
  async found(id: string, founding: Founding): Promise<Founding> {
    const { state } = await this.ledger.update(logOf(id), (current) => ({
      input: { type: 'found', conversationId: id },
      events: current.founding ? [] : [{ type: 'conversation.founded', data: founding }],
    }));
    return state.founding ?? founding;
  }

  /** Gives the line as it then is. */
  join(id: string, { id: runId, whenBusy }: Pick<Start, 'id' | 'whenBusy'>): Promise<readonly string[]> {
    return this.move(id, ({ line, left }) =>
      line.includes(runId) || left.has(runId)
        ? []
        : [{ type: 'conversation.joined', data: { runId, whenBusy } }],
    );
  }

  /** `merged` leave with it, and have had no turn. Gives the line as it then is. */
  leave(
    id: string,
    runId: string,
    tookTurn: boolean,
    merged: readonly string[] = [],
  ): Promise<readonly string[]> {
    return this.move(id, ({ left }) =>
      [runId, ...merged]
        .filter((each) => !left.has(each))
        .map((each) => ({
          type: 'conversation.left',
          data: { runId: each, completed: tookTurn && each === runId },
        })),
    );
  }

  /** The line, with what each run wants done while another has the turn. */
  async places(id: string): Promise<{ runId: string; whenBusy: WhenBusy }[]> {
    const { line, whenBusy } = await this.ledger.load(logOf(id));
    return line.map((runId) => ({ runId, whenBusy: whenBusy.get(runId) ?? 'queue' }));
  }

  /** The runs that have yet to leave. It is the turn of the first. */
  async line(id: string): Promise<readonly string[]> {
    return (await this.ledger.load(logOf(id))).line;
  }

  /** The runs that have left, in that order. Those that had their turn left in the order of their turns. */
  async pastRuns(id: string): Promise<string[]> {
    return [...(await this.ledger.load(logOf(id))).left];
  }

  /** The run whose turn it is, and the job that tells it so. Recovery asks for it, and so does a workflow on DBOS. */
  async currentTurn(id: string): Promise<{ runId?: string; dispatches: Dispatch[] }> {
    const state = await this.ledger.load(logOf(id));
    return { runId: state.line[0], dispatches: await this.grant(state) };
  }

  /** The log of the conversation that has this run in it, if one does. */
  async logHolding({
    id,
    conversationId,
  }: Pick<Start, 'id' | 'conversationId'>): Promise<string | undefined> {
    if (conversationId === undefined) return undefined;
    const { line, left } = await this.ledger.load(logOf(conversationId));
    return line.includes(id) || left.has(id) ? `conversation.${logOf(conversationId)}` : undefined;
  }

  /** Updates a set of the runs that are in line, in any conversation, with the next stored entry of a conversation. */
  async trackRunsInLine(inLine: Set<string>, entry: Uint8Array): Promise<void> {
    for (const { type, data } of (await decodeEntry<ConversationEvent>(this.store.values, entry)).events) {
      if (type === 'conversation.joined') inLine.add(data.runId);
      if (type === 'conversation.left') inLine.delete(data.runId);
    }
  }

  /** What an erasure needs to know. */
  async current(id: string): Promise<State & { log: string; head: Head }> {
    const { state, head } = await this.ledger.current(logOf(id));
    return { ...state, log: `conversation.${logOf(id)}`, head };
  }

  /** What retention needs to know. The journal names a conversation only by its hash. */
  async retentionStatus(hash: string): Promise<{ head: Head; beganAt?: number; idle: boolean }> {
    const { state, head } = await this.ledger.current(hash);
    return { head, beganAt: state.beganAt, idle: state.line.length === 0 };
  }

  private async move(id: string, decide: (state: State) => ConversationEvent[]): Promise<readonly string[]> {
    const { state } = await this.ledger.update(logOf(id), (before) => ({
      input: { type: 'move' },
      events: decide(before),
      consequences: async (after) => ({
        dispatches: after.line[0] === before.line[0] ? [] : await this.grant(after),
      }),
    }));
    return state.line;
  }

  private async grant({ line: [runId], turns }: State): Promise<Dispatch[]> {
    if (runId === undefined) return [];
    const value: TurnGrant = { previous: turns.at(-1) };
    return [await this.jobs.settle({ runId, effectId: CONVERSATION, attempt: 1 }, { ok: true, value })];
  }
}

/** Why a start cannot join a conversation, if it names another agent or another context than the first run did. */
export function conversationConflict(
  { admission }: Founding,
  { input, context = {} }: Start,
): Failure | undefined {
  const conflict = (what: string): Failure => ({
    code: 'CONVERSATION_CONFLICT',
    message: `The conversation began with ${what}. Start another conversation, with an id of its own.`,
  });
  const agent = parseRef(admission.ref ?? '')?.name;
  if (parseRef(input.agentRef as string)?.name !== agent) return conflict(`the agent ${agent}`);
  const isUnset = sameJson(context, {});
  return isUnset || sameJson(context, admission.context) ? undefined : conflict('another context');
}

/** A conversation's id is any text, and a log's name is not. */
export function logOf(id: string): string {
  return createHash('sha256').update(id).digest('base64url');
}

function evolve(state: State, event: ConversationEvent): State {
  switch (event.type) {
    case 'conversation.founded':
      return { ...state, founding: event.data };
    case 'conversation.joined': {
      const { runId, whenBusy } = event.data;
      const line = [...state.line, runId];
      return {
        ...state,
        line,
        whenBusy: whenBusy ? new Map(state.whenBusy).set(runId, whenBusy) : state.whenBusy,
      };
    }
    case 'conversation.left': {
      const { runId, completed } = event.data;
      const whenBusy = new Map(state.whenBusy);
      whenBusy.delete(runId);
      return {
        ...state,
        whenBusy,
        line: state.line.filter((other) => other !== runId),
        left: new Set(state.left).add(runId),
        // A run that is not in line may be one of an expired conversation with the same id.
        turns: completed && state.line.includes(runId) ? [...state.turns, runId] : state.turns,
      };
    }
    case 'conversation.forgot': {
      const erased = new Set(event.data.runIds);
      const isKept = (runId: string): boolean => !erased.has(runId);
      return { ...state, left: new Set([...state.left].filter(isKept)), turns: state.turns.filter(isKept) };
    }
  }
}
