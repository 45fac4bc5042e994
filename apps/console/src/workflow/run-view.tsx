import type { Json } from '@pawl/kernel';
import { boardAfter, type Flow } from '@pawl/workflow';
import { useMemo, type ReactNode } from 'react';
import { schemaOf } from '../form/schema.ts';
import { Value } from '../form/value.tsx';
import { missingBefore } from '../runs/history.ts';
import type { ViewProps } from '../runs/run-types.ts';
import { useStateBefore } from '../runs/use-run.ts';
import { Values } from '../runs/values.tsx';
import { Loaded } from '../ui/states.tsx';
import { Graphs } from './graphs.tsx';
import { trailsOf } from './trails.ts';

/** A workflow's run: its way through the graph, its result and its board. */
export default function WorkflowRun(props: ViewProps): ReactNode {
  const before = useStateBefore<Flow>(props.run.id, missingBefore(props.events));
  return <Loaded query={before}>{(from) => <Way {...props} from={from ?? undefined} />}</Loaded>;
}

function Way({ run, events, from }: ViewProps & { from?: Flow }): ReactNode {
  // A fork may have changed the graph.
  const graph =
    events.findLast(({ type }) => type === 'workflow.started')?.data.graph ??
    (from?.setup.graph as Json | undefined);
  const trails = useMemo(() => trailsOf(events, from), [events, from]);
  const board = useMemo(() => Object.entries(boardAfter(events, from)), [events, from]);
  const { result = null } = schemaOf(run.output);
  if (!graph) return <p className="muted">The graph has not started.</p>;
  return (
    <>
      <Graphs graph={schemaOf(graph)} trails={trails} />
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
