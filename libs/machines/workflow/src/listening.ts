import { reachable } from './graph/walk.ts';
import { graphOf, serverOf, type Frame } from './state.ts';
import type { WorkflowDecisionBuilder } from './decision-builder.ts';

/** A `wait` goes on listening for as long as its frame can come back to it, so a loop misses nothing. */
export function forgetListeners(builder: WorkflowDecisionBuilder, frame: Frame): void {
  const graph = graphOf(builder.state, frame);
  if (!graph || frame.listeners.length === 0) return;
  const ahead = reachable(graph, frame.cursor);
  for (const { node } of frame.listeners) {
    if (!ahead.has(node)) builder.record({ type: 'workflow.unlistened', data: { frame: frame.id, node } });
  }
}

/** Keeps one standing watch for each URI that any node listens to, and no other. */
export function syncWatches(builder: WorkflowDecisionBuilder): void {
  const { frames, open } = builder.state;
  builder.syncWatches(
    Object.entries(open).flatMap(([id, { uri }]) => (uri === undefined ? [] : [[id, uri] as const])),
    frames
      .flatMap(({ listeners }) => listeners)
      .map((each) => ({ uri: each.uri, through: serverOf(builder.state, each) })),
  );
}
