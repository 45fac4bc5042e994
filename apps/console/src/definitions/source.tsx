import { diffArrays } from 'diff';
import { useMemo, type ReactNode } from 'react';
import { useFirst } from '../ui/states.tsx';
import { Inline } from '../ui/text.tsx';

const LINES = 1000;
/** Comparing unlike files takes quadratic time. Past this, they are shown as replaced whole. */
const DIFF_MS = 500;

interface Row {
  readonly Tag: 'ins' | 'del' | 'span';
  readonly sign: string;
  readonly line: string;
}

/** A file with its line numbers or, given what it `was`, with its changes. */
export function Source({ text, was = text }: { text: string; was?: string }): ReactNode {
  const [shown, more] = useFirst(
    useMemo(() => rowsOf(linesOf(was), linesOf(text)), [was, text]),
    LINES,
  );
  return (
    <div className="card source code">
      {shown.map(({ Tag, sign, line }, index) => (
        <Tag key={index} data-sign={sign}>
          <Inline>{line}</Inline>
        </Tag>
      ))}
      {more}
    </div>
  );
}

function linesOf(text: string): string[] {
  return text.replace(/^\uFEFF|\r?\n$/g, '').split(/\r?\n/);
}

function rowsOf(before: string[], after: string[]): Row[] {
  const changes = diffArrays(before, after, { timeout: DIFF_MS }) ?? [
    { value: before, added: false, removed: true },
    { value: after, added: true, removed: false },
  ];
  let number = 0;
  return changes.flatMap(({ value, added, removed }) =>
    value.map((line): Row => {
      if (removed) return { Tag: 'del', sign: '−', line };
      number += 1;
      return added ? { Tag: 'ins', sign: '+', line } : { Tag: 'span', sign: String(number), line };
    }),
  );
}
