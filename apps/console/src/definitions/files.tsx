import type { Definition } from '@pawl/client';
import type { ReactNode } from 'react';
import { count } from '../ui/format.ts';
import { Inline } from '../ui/text.tsx';

/** A skill's other files. */
export function Files({ files }: Pick<Definition, 'files'>): ReactNode {
  if (!files) return null;
  return (
    <section className="card part">
      <h2>Files</h2>
      <ul>
        {files.map(({ path, bytes }) => (
          <li key={path}>
            <Inline>{path}</Inline> <small>{count(bytes, 'byte')}</small>
          </li>
        ))}
      </ul>
    </section>
  );
}
