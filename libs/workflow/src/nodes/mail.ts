import type { Json } from '@pawl/kernel';
import { holds } from '../board/holds.ts';
import { CONTENT, type Predicate } from '../graph/predicate.ts';
import type { Visit } from '../visit.ts';

/** From now on, what is sent to the URI is kept for this node. */
export function listen({ stride, frame }: Visit, uri: string): void {
  if (frame.listeners.some(({ node }) => node === frame.cursor)) return;
  stride.record({ type: 'workflow.listened', data: { frame: frame.id, uri } });
}

export function unlisten({ stride, frame }: Visit): void {
  if (!frame.listeners.some(({ node }) => node === frame.cursor)) return;
  stride.record({ type: 'workflow.unlistened', data: { frame: frame.id, node: frame.cursor } });
}

/** Takes the oldest of the node's mail, and gives it if it meets the condition. */
export function takeMail(visit: Visit, condition: Predicate | undefined): Json | undefined {
  const { stride, frame, meter } = visit;
  const content = frame.listeners.find(({ node }) => node === frame.cursor)?.mail[0]?.content;
  if (content === undefined) return undefined;
  stride.record({ type: 'workflow.took', data: { frame: frame.id } });
  return !condition || holds(condition, { ...visit.board, [CONTENT]: content }, meter) ? content : undefined;
}
