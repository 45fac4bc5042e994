import { boardAfter } from '@pawl/workflow';
import { useMemo, type ReactNode } from 'react';
import { schemaOf } from '../form/schema.ts';
import { Value } from '../form/value.tsx';
import type { ViewProps } from '../runs/run-types.ts';
import { Values } from '../runs/values.tsx';
import { Graphs } from './graphs.tsx';
import { trailsOf } from './trails.ts';

/** A workflow's run: its way through the graph, its result and its board. */
export default function WorkflowRun({ run, events }: ViewProps): ReactNode {
  // A fork may have changed the graph.
  const started = events.findLast(({ type }) => type === 'workflow.started');
  const trails = useMemo(() => trailsOf(events), [events]);
  const board = useMemo(() => Object.entries(boardAfter(events)), [events]);
  const { result = null } = schemaOf(run.output);
  if (!started) return <p className="muted">The graph has not started.</p>;
  return (
    <>
      <Graphs graph={schemaOf(started.data.graph)} trails={trails} />
      {result !== null && (
        <section className="card part">
          <h2>Result</h2>
          <Value value={result} />
        </section>
      )}
      <Values title="Board" entries={board} />
    </>
  );
}
