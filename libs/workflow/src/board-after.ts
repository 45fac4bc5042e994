import type { HistoryEvent, JsonObject } from '@pawl/kernel';
import type { WorkflowEvent } from './events.ts';
import { evolve, INITIAL } from './evolve.ts';
import { boardOf } from './state.ts';

/** The board of the outermost graph, after a run's history so far. */
export function boardAfter(history: readonly HistoryEvent[]): JsonObject {
  const flow = history.reduce((state, event) => evolve(state, event as unknown as WorkflowEvent), INITIAL);
  const [main] = flow.frames;
  return main ? boardOf(flow, main) : flow.base;
}
