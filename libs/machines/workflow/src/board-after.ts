import type { HistoryEvent, JsonObject } from '@pawl/kernel';
import type { WorkflowEvent } from './events.ts';
import { evolve, INITIAL } from './evolve.ts';
import { boardOf, type Flow } from './state.ts';

/** The board of the outermost graph, after a run's history so far. One that lacks its beginning goes on `from` a snapshot's state. */
export function boardAfter(history: readonly HistoryEvent[], from: Flow = INITIAL): JsonObject {
  const flow = history.reduce((state, event) => evolve(state, event as unknown as WorkflowEvent), from);
  const [main] = flow.frames;
  return main ? boardOf(flow, main) : flow.base;
}
