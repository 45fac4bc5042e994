import type { ReactNode } from 'react';
import { textOf } from '../form/schema.ts';
import { Disclosure } from '../ui/dialog.tsx';
import { duration } from '../ui/format.ts';
import { useFirst } from '../ui/states.tsx';
import { Line } from '../ui/text.tsx';
import { CodeWithFiles } from './files.tsx';
import { Fork } from './fork.tsx';
import type { ViewProps } from './run-types.ts';

const ROWS = 200;

export function EventLog({ run, events }: ViewProps): ReactNode {
  const start = Date.parse(events[0]?.at ?? run.createdAt);
  const [shown, more] = useFirst(events, ROWS);
  return (
    <div className="card events">
      <ol aria-label="Events">
        {shown.map(({ seq, type, at, data }) => (
          <li key={seq}>
            <Disclosure
              summary={
                <>
                  <small className="seq">{seq}</small>
                  <span className="code">{type}</span>
                  <small className="minor">
                    <Line>{textOf(data.tool) ?? textOf(data.by) ?? textOf(data.id) ?? ''}</Line>
                  </small>
                  <small className="push" title={at}>
                    +{duration(Date.parse(at) - start)}
                  </small>
                </>
              }
            >
              <CodeWithFiles value={data} />
            </Disclosure>
            <Fork runId={run.id} seq={seq} />
          </li>
        ))}
      </ol>
      {more}
    </div>
  );
}
