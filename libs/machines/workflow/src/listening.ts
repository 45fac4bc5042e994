import { reachable } from './graph/walk.ts';
import { graphOf, serverOf, type Frame } from './state.ts';
import type { Stride } from './stride.ts';

/** A `wait` goes on listening for as long as its frame can come back to it, so a loop misses nothing. */
export function forgetListeners(stride: Stride, frame: Frame): void {
  const graph = graphOf(stride.state, frame);
  if (!graph || frame.listeners.length === 0) return;
  const ahead = reachable(graph, frame.cursor);
  for (const { node } of frame.listeners) {
    if (!ahead.has(node)) stride.record({ type: 'workflow.unlistened', data: { frame: frame.id, node } });
  }
}

/** Keeps one standing watch for each URI that any node listens to, and no other. */
export function tendWatches(stride: Stride): void {
  const { frames, open } = stride.state;
  stride.syncWatches(
    Object.entries(open).flatMap(([id, { uri }]) => (uri === undefined ? [] : [[id, uri] as const])),
    frames
      .flatMap(({ listeners }) => listeners)
      .map((each) => ({ uri: each.uri, through: serverOf(stride.state, each) })),
  );
}
