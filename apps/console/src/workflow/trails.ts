import type { RunEvent } from '@pawl/client';
import type { KernelEvent } from '@pawl/kernel';
import { MAIN, type Flow, type WorkflowEvent } from '@pawl/workflow';
import type { Mark, Trail } from '../diagram/figure.ts';
import { arrowId, graphKey, START } from './figures.ts';

interface Walked {
  readonly marks: Map<string, Mark>;
  readonly taken: Set<string>;
}

interface Walker {
  readonly trail: Walked;
  at?: string;
}

const ENDINGS = { 'run.completed': 'done', 'run.failed': 'failed', 'run.cancelled': 'stopped' } as const;

/** A run's trail through each of its graphs, by `graphKey`. The items of a `foreach` share one. A history that lacks its beginning goes on `from` a snapshot's state. */
export function trailsOf(events: readonly RunEvent[], from?: Flow): ReadonlyMap<string, Trail> {
  const trails = new Map<string, Walked>();
  const frames = new Map<string, Walker>();
  const begin = (frame: string, path: readonly string[], at?: string): void => {
    const trail = trails.get(graphKey(path)) ?? { marks: new Map(), taken: new Set([START]) };
    trails.set(graphKey(path), trail);
    frames.set(frame, { trail, at });
  };
  const end = (frame: string, state: Mark['state']): void => {
    mark(frames.get(frame), state);
    frames.delete(frame);
  };

  begin(MAIN, []);
  for (const { id, path, cursor, doing } of from?.frames ?? []) begin(id, path, doing && cursor);
  for (const { type, data } of events as unknown as (WorkflowEvent | KernelEvent)[]) {
    const walker = frames.get((data as { frame?: string }).frame ?? '');
    if (type === 'workflow.branched') {
      begin(data.frame, data.path);
    } else if (type === 'workflow.entered' && walker) {
      walker.at = data.node;
      mark(walker, 'active', 1);
    } else if (type === 'workflow.left' && walker) {
      mark(walker, data.label === 'error' ? 'failed' : 'done');
      walker.trail.taken.add(arrowId(data.node, data.label, data.to));
      walker.at = undefined;
    } else if (type === 'workflow.returned') {
      end(data.frame, data.error ? 'failed' : 'done');
    } else if (type === 'workflow.dropped') {
      end(data.frame, 'stopped');
    } else if (type === 'run.completed' || type === 'run.failed' || type === 'run.cancelled') {
      for (const frame of frames.keys()) end(frame, ENDINGS[type]);
    }
  }
  // One item may have left a node that another is still in.
  for (const walker of frames.values()) mark(walker, 'active');
  return trails;
}

function mark(walker: Walker | undefined, state: Mark['state'], entries = 0): void {
  if (walker?.at === undefined) return;
  const { marks } = walker.trail;
  marks.set(walker.at, { state, visits: (marks.get(walker.at)?.visits ?? 0) + entries });
}
