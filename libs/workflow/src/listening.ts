import { own } from '@pawl/kernel';
import { reachable } from './graph/walk.ts';
import { graphOf, type Frame } from './state.ts';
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
  const { frames, open, setup } = stride.state;
  const wanted = new Set(frames.flatMap(({ listeners }) => listeners.map(({ uri }) => uri)));
  for (const [id, { uri }] of Object.entries(open)) {
    if (uri !== undefined && !wanted.delete(uri)) stride.record({ type: 'effect.cancelled', data: { id } });
  }
  for (const uri of wanted)
    stride.request('resource.watched', { uri, standing: true, through: own(setup.owners, uri) });
}
