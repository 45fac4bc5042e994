import { Ban, Check, Hourglass, X } from 'lucide-react';
import { useId, useState, type ReactNode } from 'react';
import { Dialog } from '../ui/dialog.tsx';
import { Code, Line } from '../ui/text.tsx';
import type { Drawing, Mark, Point, Shape, Trail } from './figure.ts';

const STATES = {
  done: { Icon: Check, tone: 'good', label: 'Done' },
  active: { Icon: Hourglass, tone: 'info', label: 'Under way' },
  failed: { Icon: X, tone: 'bad', label: 'Failed' },
  stopped: { Icon: Ban, tone: 'warn', label: 'Stopped' },
};

interface Props {
  readonly label: string;
  readonly drawing: Drawing;
  readonly trail?: Trail;
}

/** Shapes and the arrows between them, with a run's trail if there is one. */
export function Diagram({ label, drawing: { width, height, shapes, arrows }, trail }: Props): ReactNode {
  const id = useId();
  const [opened, open] = useState<Shape>();
  const classOf = (arrow: { id: string }): string => (trail?.taken.has(arrow.id) ? 'taken' : 'untaken');
  return (
    <div className="card diagram" ref={centre}>
      <div className={trail && 'trailed'} style={{ width, height }} role="group" aria-label={label}>
        <svg aria-hidden>
          {['taken', 'untaken'].map((name) => (
            <marker key={name} id={id + name} className={name} {...HEAD}>
              <path d="M0 0 8 4 0 8z" />
            </marker>
          ))}
          {arrows.map((arrow) => (
            <g key={arrow.id} className={classOf(arrow)}>
              <path d={curve(arrow.points)} markerEnd={`url(#${id}${classOf(arrow)})`} />
              {arrow.from === undefined && <circle cx={arrow.points[0]?.x} cy={arrow.points[0]?.y} r={5} />}
            </g>
          ))}
        </svg>
        {arrows.map(
          (arrow) =>
            arrow.box && (
              <small key={arrow.id} className={classOf(arrow)} style={arrow.box} title={arrow.label}>
                <Line>{arrow.label}</Line>
              </small>
            ),
        )}
        {shapes.map((shape) => {
          const mark = trail?.marks.get(shape.id);
          return (
            <button
              key={shape.id}
              data-outline={shape.outline}
              className={`shape ${mark ? `marked ${STATES[mark.state].tone}` : ''}`}
              style={shape.box}
              onClick={() => open(shape)}
            >
              <Line>{shape.title}</Line>
              <small>
                <Line>{shape.caption}</Line>
              </small>
              {mark && <Stamp {...mark} />}
            </button>
          );
        })}
      </div>
      {opened && (
        <Dialog title={opened.title} onClose={() => open(undefined)}>
          <Code value={opened.details} />
        </Dialog>
      )}
    </div>
  );
}

const HEAD = {
  markerWidth: 8,
  markerHeight: 8,
  refX: 7,
  refY: 4,
  orient: 'auto',
  markerUnits: 'userSpaceOnUse',
};

function Stamp({ state, visits }: Mark): ReactNode {
  const { Icon, label } = STATES[state];
  const said = visits > 1 ? `${label}, entered ${visits} times` : label;
  return (
    <span className="stamp" role="img" aria-label={said} title={said}>
      <Icon />
      {visits > 1 && visits}
    </span>
  );
}

/** A line through the first and the last point, which rounds the corners between them. */
function curve(points: readonly Point[]): string {
  const parts = points.map(({ x, y }, index) => {
    const [last, next] = [points[index - 1], points[index + 1]];
    if (!last || !next) return `${last ? 'L' : 'M'}${x} ${y}`;
    const towards = (other: Point): string => `${(x + other.x) / 2} ${(y + other.y) / 2}`;
    return `L${towards(last)}Q${x} ${y} ${towards(next)}`;
  });
  return parts.join('');
}

function centre(element: HTMLElement | null): void {
  element?.scrollTo({ left: (element.scrollWidth - element.clientWidth) / 2 });
}
