import type { Admitted, Event, WhenBusy } from '@pawl/kernel';

/** What the first run fixes for all that follow: the agent, the context and whose conversation it is. */
export interface Founding {
  readonly admission: Pick<Admitted, 'ref' | 'context'>;
  readonly startedBy?: string;
}

export type ConversationEvent =
  | Event<'conversation.founded', Founding>
  | Event<'conversation.joined', { runId: string; whenBusy?: WhenBusy }>
  /** `completed` says that the run had its turn, however it then ended. It took the messages of the `merged` runs. */
  | Event<'conversation.left', { runId: string; completed: boolean; merged?: readonly string[] }>
  /** These runs are erased. They had left, and no other run had its turn after one of them. */
  | Event<'conversation.forgot', { runIds: readonly string[] }>;

/** A run that has joined a conversation. */
export interface Member {
  readonly runId: string;
  /** How many runs joined before it, the erased ones included. So it never changes, and is never used again. */
  readonly place: number;
  readonly whenBusy?: WhenBusy;
}

/** A run that has left. It has no `place` if it was never in line. */
export interface Departure extends Partial<Member> {
  readonly runId: string;
  readonly tookTurn: boolean;
  readonly merged?: readonly string[];
}

/** A linked list, so that folding a long log does not copy the past at each event. */
interface Past {
  readonly last: Departure;
  readonly earlier?: Past;
}

export interface ConversationState {
  readonly beganAt?: number;
  readonly founding?: Founding;
  /** How many runs have ever joined. */
  readonly joined: number;
  /** It is the turn of the first in line. */
  readonly line: readonly Member[];
  readonly past?: Past;
}

export const EMPTY_CONVERSATION: ConversationState = { joined: 0, line: [] };

/** The runs that have left, in that order. */
export function departures({ past }: ConversationState): Departure[] {
  const all: Departure[] = [];
  for (let link = past; link; link = link.earlier) all.push(link.last);
  return all.reverse();
}

export function evolve(state: ConversationState, event: ConversationEvent): ConversationState {
  switch (event.type) {
    case 'conversation.founded':
      return { ...state, founding: event.data };
    case 'conversation.joined':
      return {
        ...state,
        joined: state.joined + 1,
        line: [...state.line, { ...event.data, place: state.joined }],
      };
    case 'conversation.left': {
      const { runId, completed, merged } = event.data;
      // A run that is not in line may be one of an expired conversation with the same id.
      const member = state.line.find((each) => each.runId === runId);
      const last = { ...member, runId, merged, tookTurn: completed && member !== undefined };
      return {
        ...state,
        line: state.line.filter((each) => each !== member),
        past: { last, earlier: state.past },
      };
    }
    case 'conversation.forgot': {
      const erased = new Set(event.data.runIds);
      const kept = departures(state).filter(({ runId }) => !erased.has(runId));
      return {
        ...state,
        past: kept.reduce<Past | undefined>((earlier, last) => ({ last, earlier }), undefined),
      };
    }
  }
}
