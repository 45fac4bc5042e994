import { isEnding, type Entry, type KernelEvent, type Start } from '@pawl/kernel';
import type { Book } from '../ledger.ts';

/** All that retention needs to know of a run. */
export interface Outline {
  /** Absent if there is no such run. */
  readonly start?: Pick<Start, 'id' | 'type' | 'reply' | 'conversationId'>;
  /** The effects that asked for a child. */
  readonly children: readonly string[];
  readonly endedAt?: number;
}

export const OUTLINES: Book<Outline, KernelEvent> = { kind: 'run', initial: { children: [] }, fold };

function fold(before: Outline, { events, at }: Entry<KernelEvent>): Outline {
  return events.reduce((outline, event) => {
    if (event.type === 'run.started' || event.type === 'run.forked') {
      const { id, type, reply, conversationId } = event.data.start;
      return { ...outline, start: { id, type, reply, conversationId } };
    }
    if (event.type === 'child.started') return { ...outline, children: [...outline.children, event.data.id] };
    return isEnding(event) ? { ...outline, endedAt: at } : outline;
  }, before);
}
