import { useState, type ReactNode } from 'react';
import { count } from './format.ts';
import { reveal } from './hidden-characters.ts';

// Whatever a model, a tool or a person wrote is shown through these. They never read it as markup.

const LINE_CHARS = 300;
const BLOCK_CHARS = 4000;

/** All of the text, where it stands. */
export function Inline({ children }: { children: string }): ReactNode {
  return (
    <bdi>
      {reveal(children).map(({ text, hidden }, index) =>
        hidden ? (
          <mark key={index} className="hidden-character" title="A character that is normally invisible">
            {text}
          </mark>
        ) : (
          text
        ),
      )}
    </bdi>
  );
}

/** As much as fits on one line. */
export function Line({ children }: { children: string }): ReactNode {
  return (
    <span className="line">
      <Inline>{beginning(children, LINE_CHARS)}</Inline>
    </span>
  );
}

/** Text with its line breaks. A long one says how much more there is. */
export function Text({ children, code = false }: { children: string; code?: boolean }): ReactNode {
  const [whole, setWhole] = useState(false);
  const more = whole ? 0 : children.length - BLOCK_CHARS;
  return (
    <div className={code ? 'text code' : 'text'}>
      <Inline>{more > 0 ? beginning(children, BLOCK_CHARS) : children}</Inline>
      {more > 0 && (
        <button type="button" className="more" onClick={() => setWhole(true)}>
          Show {count(more, 'more character')}
        </button>
      )}
    </div>
  );
}

/** A value as JSON, for those who want it exactly. */
export function Code({ value }: { value: unknown }): ReactNode {
  return <Text code>{JSON.stringify(value ?? null, null, 2)}</Text>;
}

function beginning(text: string, length: number): string {
  return text.slice(0, length).replace(/[\uD800-\uDBFF]$/, '');
}
