import type { Instance, Process } from '@pawl/bpmn';
import type { Json } from '@pawl/kernel';
import { useMemo, useState, type ReactNode } from 'react';
import { useDefinition } from '../definitions/use-definitions.ts';
import { Diagram } from '../diagram/diagram.tsx';
import type { Figure } from '../diagram/figure.ts';
import { layOut } from '../diagram/lay-out.ts';
import { missingBefore } from '../runs/history.ts';
import type { ViewProps } from '../runs/run-types.ts';
import { useStateBefore } from '../runs/use-run.ts';
import { Values } from '../runs/values.tsx';
import { Loaded, Loading } from '../ui/states.tsx';
import { courseOf, type Course } from './course.ts';
import { PlaneView } from './plane-view.tsx';
import { usePlanes } from './use-planes.ts';

/** Laying out more nodes than this holds up the page. */
const LAID_OUT_UNASKED = 80;

interface Props {
  readonly process: Process;
  readonly course: Course;
}

/** A process's run: its tokens on its diagram, and its variables. */
export default function ProcessRun({ run, events }: ViewProps): ReactNode {
  return (
    <Loaded query={useStateBefore<Instance>(run.id, missingBefore(events))}>
      {(before) => <Progress events={events} before={before} />}
    </Loaded>
  );
}

function Progress({ events, before }: Pick<ViewProps, 'events'> & { before: Instance | null }): ReactNode {
  // A fork may have changed the model.
  const started = events.findLast(({ type }) => type === 'process.started');
  const setup = (started?.data as Instance['setup'] | undefined) ?? before?.setup;
  const course = useMemo(() => courseOf(events, before), [events, before]);
  if (!setup) return <p className="muted">The process has not started.</p>;
  const { ref, process } = setup;
  return (
    <>
      <Drawn file={ref} process={process} course={course} />
      <Values title="Variables" entries={[...course.variables]} />
    </>
  );
}

/** Where the file has no diagram, or the user may not read it, the run's own copy of the process is laid out. */
function Drawn({ file, process, course }: Props & { file: string }): ReactNode {
  const { data, isPending } = useDefinition('process', file);
  const planes = usePlanes(data?.source ?? '')?.filter(({ shapes }) =>
    shapes.some(({ id }) => Object.hasOwn(process.nodes, id)),
  );
  if (isPending || !planes) return <Loading />;
  if (planes.length === 0) return <LaidOut process={process} course={course} />;
  return planes.map((plane, index) => <PlaneView key={index} plane={plane} course={course} />);
}

function LaidOut({ process, course }: Props): ReactNode {
  const [wanted, want] = useState(Object.keys(process.nodes).length <= LAID_OUT_UNASKED);
  const drawing = useMemo(() => wanted && layOut(figureOf(process)), [wanted, process]);
  if (drawing) return <Diagram label="Process diagram" drawing={drawing} trail={course} />;
  return <button onClick={() => want(true)}>Draw it</button>;
}

function figureOf({ id: root, nodes }: Process): Figure {
  return {
    shapes: Object.values(nodes)
      .filter(({ id }) => id !== root)
      .map((node) => ({
        id: node.id,
        outline: /^(exclusive|inclusive|parallel|race)$/.test(node.kind) ? 'choice' : 'step',
        title: node.name ?? node.id,
        caption: node.kind === 'service' ? node.definition.type : node.kind === 'pass' ? '' : node.kind,
        details: node as unknown as Json,
      })),
    arrows: Object.values(nodes).flatMap((node) => {
      const from = node.id === root ? undefined : node.id;
      const link = (label: string) => (to: string) => ({ id: `${node.id} ${to}`, from, to, label });
      return [
        ...node.outgoing.map(({ id, to, condition = '' }) => ({ id, from, to, label: condition })),
        ...(node.boundaries ?? []).map(link('boundary')),
        ...(node.kind === 'scope' ? [...node.starts, ...node.handlers].map(link(from ? 'inside' : '')) : []),
      ];
    }),
  };
}
