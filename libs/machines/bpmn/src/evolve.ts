import { indexOfId, type KernelEvent } from '@pawl/kernel';
import type { ProcessEvent } from './events.ts';
import type { Instance, Tally, Token } from './state.ts';

const REMEMBERED = 100;

export const INITIAL: Instance = {
  setup: { ref: '', process: { id: '', nodes: {} }, tools: {} },
  tokens: [],
  made: { tokens: 0, effects: 0 },
  watches: {},
  heard: [],
  pauses: 0,
};

export function evolve(state: Instance, { type, data }: ProcessEvent | KernelEvent): Instance {
  switch (type) {
    case 'process.started':
      return { ...state, setup: data };
    case 'process.sealed':
      return { ...state, seals: { ...state.seals, ...data.seals } };
    case 'process.paused':
      return { ...state, pause: data.timer, pauses: data.pauses };
    case 'timer.fired':
      return data.id === state.pause ? { ...state, pause: undefined } : state;

    case 'process.arrived':
    case 'process.listened': {
      const { token: id, ...arrival } = data;
      const token: Token = { id, ...arrival, stance: type === 'process.arrived' ? 'arrived' : 'listening' };
      const next = { ...state, tokens: [...state.tokens, token], made: { ...state.made, tokens: id } };
      return data.index === undefined
        ? next
        : count(next, data.parent, ({ begun }) => ({ begun: begun + 1 }));
    }
    case 'process.held':
      return change(state, data.token, () => ({ stance: 'joining' }));
    case 'process.entered':
      return change(state, data.token, () => ({ stance: 'active' }));
    case 'process.waited': {
      const { token, ...wait } = data;
      return change(state, token, () => ({ wait }));
    }
    case 'process.wrote':
      return change(state, data.token, ({ variables }) => ({ variables: { ...variables, ...data.values } }));
    case 'process.multiplied': {
      const { token, ...over } = data;
      const results = Array.from({ length: over.count }, () => null);
      return change(state, token, () => ({
        tally: { ...over, begun: 0, completed: 0, results, resultBytes: 0 },
      }));
    }
    case 'process.collected':
      return count(state, data.token, ({ completed, results, resultBytes }) => ({
        completed: completed + 1,
        results: results.with(data.index, data.result),
        resultBytes: resultBytes + data.bytes,
      }));
    case 'process.satisfied':
      return count(state, data.token, ({ completed }) => ({ count: completed, begun: completed }));
    case 'process.left':
    case 'process.withdrew': {
      const position = indexOfId(state.tokens, data.token);
      return position < 0 ? state : { ...state, tokens: state.tokens.toSpliced(position, 1) };
    }

    case 'tool.requested':
    case 'child.started':
    case 'task.opened':
    case 'timer.armed':
      return requested(state);
    case 'resource.watched':
      return { ...requested(state), watches: { ...state.watches, [data.id]: data.uri } };
    case 'effect.cancelled': {
      const { [data.id]: _, ...watches } = state.watches;
      return { ...state, watches };
    }
    case 'signal.received':
      return { ...state, heard: [...state.heard.slice(-REMEMBERED), `${data.signalId} ${data.uri}`] };
    default:
      return state;
  }
}

function requested(state: Instance): Instance {
  return { ...state, made: { ...state.made, effects: state.made.effects + 1 } };
}

function change(state: Instance, id: number | undefined, how: (token: Token) => Partial<Token>): Instance {
  const position = indexOfId(state.tokens, id);
  const token = state.tokens[position];
  return token ? { ...state, tokens: state.tokens.with(position, { ...token, ...how(token) }) } : state;
}

function count(state: Instance, id: number | undefined, how: (tally: Tally) => Partial<Tally>): Instance {
  return change(state, id, ({ tally }) => ({ tally: tally && { ...tally, ...how(tally) } }));
}
