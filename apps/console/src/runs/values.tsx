import type { Json } from '@pawl/kernel';
import type { ReactNode } from 'react';
import { useFirst } from '../ui/states.tsx';
import { Inline } from '../ui/text.tsx';
import { CodeWithFiles } from './files.tsx';

const KEYS = 50;

/** What a run has written, by name. */
export function Values({
  title,
  entries,
}: {
  title: string;
  entries: [string, Json | undefined][];
}): ReactNode {
  const [shown, more] = useFirst(entries, KEYS);
  return (
    <section className="card part board">
      <h2>{title}</h2>
      {entries.length === 0 && <p className="muted">Nothing has been written yet.</p>}
      <dl className="properties">
        {shown.map(([key, value]) => (
          <div key={key}>
            <dt className="code">
              <Inline>{key}</Inline>
            </dt>
            <dd>
              <CodeWithFiles value={value} />
            </dd>
          </div>
        ))}
      </dl>
      {more}
    </section>
  );
}
