import { basisOf, isEnding, type Entry, type KernelEvent, type Start } from '@pawl/kernel';
import type { LogDefinition } from '@pawl/runtime';

/** All that retention needs to know of a run. */
export interface Outline {
  /** Absent if there is no such run. */
  readonly start?: Pick<Start, 'id' | 'type' | 'reply' | 'conversationId'>;
  readonly createdAt?: number;
  /** The effects that asked for a child. Those that ended before a snapshot expire with its earlier entries. */
  readonly children: readonly string[];
  /** The runs whose messages it has taken. */
  readonly merged: readonly string[];
  /** The run that has taken this one's message. */
  readonly answeredBy?: string;
  readonly endedAt?: number;
}

export const OUTLINES: LogDefinition<Outline, KernelEvent> = {
  kind: 'run',
  initial: { children: [], merged: [] },
  fold,
};

function fold(before: Outline, entry: Entry<KernelEvent>): Outline {
  const run = basisOf(entry, undefined);
  return entry.events.reduce(
    (outline, event) => evolve(outline, event, entry.at),
    run
      ? { start: run.start, createdAt: run.createdAt, children: run.children, merged: run.merged ?? [] }
      : before,
  );
}

function evolve(outline: Outline, event: KernelEvent, at: number): Outline {
  switch (event.type) {
    case 'run.started':
    case 'run.forked': {
      const { id, type, reply, conversationId } = event.data.start;
      // A fork is merged with nothing, whatever its source was.
      return {
        ...outline,
        start: { id, type, reply, conversationId },
        createdAt: at,
        merged: [],
        answeredBy: undefined,
      };
    }
    case 'child.started':
      return { ...outline, children: [...outline.children, event.data.id] };
    case 'message.joined':
    case 'message.replied':
    case 'message.skipped':
      return { ...outline, merged: [...outline.merged, event.data.runId] };
    case 'run.merged':
      return { ...outline, answeredBy: event.data.runId };
    default:
      return isEnding(event) ? { ...outline, endedAt: at } : outline;
  }
}
