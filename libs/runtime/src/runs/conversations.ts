import { createHash } from 'node:crypto';
import { CONVERSATION, type TurnGrant } from '@pawl/agent';
import { parseRef } from '@pawl/calls';
import { sameJson, type Failure, type Start, type WhenBusy } from '@pawl/kernel';
import type { Dispatch, Head } from '@pawl/ports';
import { decodeEntry } from '@pawl/protocol';
import type { Jobs } from '../jobs/jobs.ts';
import { Ledger, type Store } from '../journal/ledger.ts';
import {
  departures,
  EMPTY_CONVERSATION,
  evolve,
  type ConversationEvent,
  type ConversationState as State,
  type Founding,
} from './conversation-state.ts';

export type { Founding };

/** The runs of a conversation, as of a head of its log. */
interface Membership {
  readonly log: string;
  readonly head: Head;
  readonly founding?: Founding;
  /** It is the turn of the first in line. */
  readonly line: readonly string[];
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
      initial: EMPTY_CONVERSATION,
      fold: (state: State, { events, at }) => events.reduce(evolve, { beganAt: at, ...state }),
    });
  }

  state(id: string): Promise<State> {
    return this.ledger.load(logOf(id));
  }

  async founding(id: string): Promise<Founding | undefined> {
    return (await this.ledger.load(logOf(id))).founding;
  }

  /** Gives the founding that holds, which is another's if that came first. `isWanted` is asked over a tombstone. */
  async found(id: string, founding: Founding, isWanted?: () => Promise<boolean>): Promise<Founding> {
    const { state } = await this.ledger.update(logOf(id), async (current, _, head) => ({
      input: { type: 'found', conversationId: id },
      events:
        current.founding || (head.sequence > 0 && (await isWanted?.()) === false)
          ? []
          : [{ type: 'conversation.founded', data: founding }],
    }));
    return state.founding ?? founding;
  }

  /** Gives the line as it then is. `isLive` keeps out a run that has left, and been erased, meanwhile. */
  join(
    id: string,
    { id: runId, whenBusy }: Pick<Start, 'id' | 'whenBusy'>,
    isLive?: () => Promise<boolean>,
  ): Promise<readonly string[]> {
    return this.move(id, async (state) =>
      hasRun(state, runId) || (await isLive?.()) === false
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
    return this.move(id, (state) => {
      const left = new Set(idsOf(departures(state)));
      const own = { runId, completed: tookTurn, merged: merged.length > 0 ? merged : undefined };
      return [own, ...merged.map((each) => ({ runId: each, completed: false }))]
        .filter((data) => !left.has(data.runId))
        .map((data) => ({ type: 'conversation.left', data }));
    });
  }

  /** The line, with what each run wants done while another has the turn. */
  async places(id: string): Promise<{ runId: string; whenBusy: WhenBusy }[]> {
    const { line } = await this.state(id);
    return line.map(({ runId, whenBusy = 'queue' }) => ({ runId, whenBusy }));
  }

  /** The runs that have yet to leave. It is the turn of the first. */
  async line(id: string): Promise<readonly string[]> {
    return idsOf((await this.state(id)).line);
  }

  /** The runs that have left, in that order. Those that had their turn left in the order of their turns. */
  async pastRuns(id: string): Promise<string[]> {
    return idsOf(departures(await this.state(id)));
  }

  /** The run whose turn it is, and the job that tells it so. Recovery asks for it, and so does a workflow on DBOS. */
  async currentTurn(id: string): Promise<{ runId?: string; dispatches: Dispatch[] }> {
    const state = await this.ledger.load(logOf(id));
    return { runId: state.line[0]?.runId, dispatches: await this.grant(state) };
  }

  /** The log of the conversation that has this run in it, if one does. */
  async logHolding({
    id,
    conversationId,
  }: Pick<Start, 'id' | 'conversationId'>): Promise<string | undefined> {
    if (conversationId === undefined) return undefined;
    return hasRun(await this.state(conversationId), id) ? `conversation.${logOf(conversationId)}` : undefined;
  }

  /** Updates a set of the runs that are in line, in any conversation, with the next stored entry of a conversation. */
  async trackRunsInLine(inLine: Set<string>, entry: Uint8Array): Promise<void> {
    for (const { type, data } of (await decodeEntry<ConversationEvent>(this.store.values, entry)).events) {
      if (type === 'conversation.joined') inLine.add(data.runId);
      if (type === 'conversation.left') inLine.delete(data.runId);
    }
  }

  /** What an erasure needs to know. */
  async current(id: string): Promise<Membership> {
    const { state, head } = await this.ledger.current(logOf(id));
    const departed = departures(state);
    return {
      log: `conversation.${logOf(id)}`,
      head,
      founding: state.founding,
      line: idsOf(state.line),
      left: new Set(idsOf(departed)),
      turns: idsOf(departed.filter(({ tookTurn }) => tookTurn)),
    };
  }

  /** What retention needs to know. The journal names a conversation only by its hash. */
  async retentionStatus(hash: string): Promise<{ head: Head; beganAt?: number; idle: boolean }> {
    const { state, head } = await this.ledger.current(hash);
    return { head, beganAt: state.beganAt, idle: state.line.length === 0 };
  }

  private async move(
    id: string,
    decide: (state: State) => ConversationEvent[] | Promise<ConversationEvent[]>,
  ): Promise<readonly string[]> {
    const { state } = await this.ledger.update(logOf(id), async (before) => ({
      input: { type: 'move' },
      events: await decide(before),
      consequences: async (after) => ({
        dispatches: after.line[0]?.runId === before.line[0]?.runId ? [] : await this.grant(after),
      }),
    }));
    return idsOf(state.line);
  }

  private async grant(state: State): Promise<Dispatch[]> {
    const runId = state.line[0]?.runId;
    if (runId === undefined) return [];
    const value: TurnGrant = { previous: departures(state).findLast(({ tookTurn }) => tookTurn)?.runId };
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

function idsOf(runs: readonly { readonly runId: string }[]): string[] {
  return runs.map(({ runId }) => runId);
}

function hasRun(state: State, id: string): boolean {
  return [state.line, departures(state)].some((runs) => runs.some(({ runId }) => runId === id));
}
