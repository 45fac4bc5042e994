import { useId, type ReactNode } from 'react';
import type { Course } from './course.ts';
import { Glyph, Label } from './glyph.tsx';
import type { PlacedShape, Plane } from './planes.ts';

const STATES = {
  done: { tone: 'good', label: 'done' },
  active: { tone: 'info', label: 'under way' },
  failed: { tone: 'bad', label: 'failed' },
  stopped: { tone: 'warn', label: 'interrupted' },
};
/** A diagram shrinks to fit, down to this scale, and then scrolls. */
const SMALLEST = 0.7;

/** One diagram of a BPMN file as its author laid it out, with a run's tokens if there is one. */
export function PlaneView({
  plane: { bounds, shapes, edges },
  course,
}: {
  plane: Plane;
  course?: Course;
}): ReactNode {
  const id = useId();
  const { x, y, width, height } = bounds;
  return (
    <div className="card bpmn" tabIndex={0} role="group" aria-label="Process diagram">
      <svg viewBox={`${x} ${y} ${width} ${height}`} style={{ maxWidth: width, minWidth: width * SMALLEST }}>
        {['taken', 'untaken'].map((name) => (
          <marker
            key={name}
            id={id + name}
            className={name}
            markerWidth={8}
            markerHeight={8}
            refX={8}
            refY={4}
            orient="auto"
            markerUnits="userSpaceOnUse"
          >
            <path d="M0 0 8 4 0 8z" />
          </marker>
        ))}
        {shapes.map((shape, index) => (
          <Marked key={index} shape={shape} course={course} />
        ))}
        {edges.map((edge, index) => {
          const way = course?.taken.has(edge.id) ? 'taken' : 'untaken';
          return (
            <g key={index} className={way}>
              <polyline
                className={edge.kind === 'sequenceFlow' ? undefined : 'dashed'}
                points={edge.points.map((point) => `${point.x},${point.y}`).join(' ')}
                markerEnd={`url(#${id}${way})`}
              />
              {edge.label && <Label text={edge.name} at={edge.label} />}
            </g>
          );
        })}
      </svg>
    </div>
  );
}

function Marked({ shape, course }: { shape: PlacedShape; course?: Course }): ReactNode {
  const { id, name, bounds } = shape;
  const mark = course?.marks.get(id);
  const state = mark && STATES[mark.state];
  const tokens = course?.tokens.get(id);
  const said = [name || id, state?.label, tokens && `${tokens} ${tokens > 1 ? 'tokens' : 'token'}`]
    .filter(Boolean)
    .join(', ');
  return (
    <g className={state && `marked ${state.tone}`} role="img" aria-label={said}>
      <title>{said}</title>
      <Glyph shape={shape} />
      {tokens && (
        <g className="token" transform={`translate(${bounds.x + bounds.width - 2} ${bounds.y + 2})`}>
          <circle r={11} />
          <text>{tokens}</text>
        </g>
      )}
    </g>
  );
}
