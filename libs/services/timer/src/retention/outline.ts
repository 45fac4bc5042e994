import { basisOf, isEnding, type Entry, type KernelEvent, type Start } from '@pawl/kernel';
import type { LogDefinition } from '@pawl/runtime';

/** All that retention needs to know of a run. */
export interface Outline {
  /** Absent if there is no such run. */
  readonly start?: Pick<Start, 'id' | 'type' | 'reply' | 'conversationId'>;
  readonly createdAt?: number;
  /** The effects that asked for a child. Those that ended before a snapshot expire with its earlier entries. */
  readonly children: readonly string[];
  readonly endedAt?: number;
}

export const OUTLINES: LogDefinition<Outline, KernelEvent> = { kind: 'run', initial: { children: [] }, fold };

function fold(before: Outline, entry: Entry<KernelEvent>): Outline {
  const { events, at } = entry;
  const run = basisOf(entry, undefined);
  return events.reduce(
    (outline, event) => {
      if (event.type === 'run.started' || event.type === 'run.forked') {
        const { id, type, reply, conversationId } = event.data.start;
        return { ...outline, start: { id, type, reply, conversationId }, createdAt: at };
      }
      if (event.type === 'child.started')
        return { ...outline, children: [...outline.children, event.data.id] };
      return isEnding(event) ? { ...outline, endedAt: at } : outline;
    },
    run ? { start: run.start, createdAt: run.createdAt, children: run.children } : before,
  );
}
