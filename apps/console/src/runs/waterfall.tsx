import type { ReactNode } from 'react';
import { duration } from '../ui/format.ts';
import { useFirst } from '../ui/states.tsx';
import { Line } from '../ui/text.tsx';
import type { ViewProps } from './run-types.ts';
import { lengthOf } from './spans.ts';
import { useEnd } from './status.tsx';

const ROWS = 200;

export function Waterfall({ run, events, spans }: ViewProps): ReactNode {
  const start = Date.parse(events[0]?.at ?? run.createdAt);
  const end = Math.max(useEnd(run), Date.parse(events.at(-1)?.at ?? run.createdAt), start + 1);
  const share = (ms: number): string => `${(100 * ms) / (end - start)}%`;
  const [shown, more] = useFirst(spans, ROWS);
  return (
    <div className="card waterfall">
      <div className="axis" aria-hidden>
        <span>0</span>
        <span className="minor">{duration((end - start) / 2)}</span>
        <span>{duration(end - start)}</span>
      </div>
      <ol aria-label="Steps">
        {shown.map((span) => (
          <li
            key={span.opening.seq}
            className={span.end?.type === `${span.kind}.failed` ? 'failed' : undefined}
          >
            <Line>{span.end?.type === `${span.kind}.failed` ? `${span.label} (failed)` : span.label}</Line>
            <span className="track">
              {span.stretches.map(({ kind, from, to = end }, index) => (
                <span
                  key={index}
                  className={kind}
                  style={{ left: share(from - start), width: share(to - from) }}
                />
              ))}
            </span>
            <small>{duration(lengthOf(span, end))}</small>
          </li>
        ))}
      </ol>
      {more}
    </div>
  );
}
