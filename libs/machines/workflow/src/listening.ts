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
  const listeners = frames.flatMap((frame) => frame.listeners);
  const wanted = new Map(listeners.map((each) => [each.uri, serverOf(stride.state, each)]));
  for (const [id, { uri }] of Object.entries(open)) {
    if (uri !== undefined && !wanted.delete(uri)) stride.record({ type: 'effect.cancelled', data: { id } });
  }
  for (const [uri, through] of wanted) stride.request('resource.watched', { uri, standing: true, through });
}
