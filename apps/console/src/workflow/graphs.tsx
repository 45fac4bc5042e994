import type { JsonObject } from '@pawl/kernel';
import { useMemo, useState, type ReactNode } from 'react';
import { Diagram } from '../diagram/diagram.tsx';
import type { Trail } from '../diagram/figure.ts';
import { layOut } from '../diagram/lay-out.ts';
import { Notice } from '../ui/notice.tsx';
import { useFirst } from '../ui/states.tsx';
import { Inline } from '../ui/text.tsx';
import { figuresOf, type GraphFigure } from './figures.ts';

const FIGURES = 6;
/** Laying out more arrows than this can hold the page up for seconds, so it waits to be asked. */
const ARROWS = 100;

/** A workflow's graph, then those that its nodes hold. */
export function Graphs({
  graph,
  trails,
}: {
  graph: JsonObject;
  trails?: ReadonlyMap<string, Trail>;
}): ReactNode {
  const [figures, more] = useFirst(
    useMemo(() => figuresOf(graph), [graph]),
    FIGURES,
  );
  return (
    <>
      {figures.map((figure) => (
        <OneGraph key={figure.key} figure={figure} trail={trails?.get(figure.key)} />
      ))}
      {more}
    </>
  );
}

function OneGraph({ figure, trail }: { figure: GraphFigure; trail?: Trail }): ReactNode {
  const [asked, ask] = useState<GraphFigure>();
  const isWanted = figure.arrows.length <= ARROWS || asked === figure;
  const drawing = useMemo(() => isWanted && layOut(figure), [figure, isWanted]);
  const title = figure.within.length > 0 ? `Inside ${figure.within.join(' › ')}` : undefined;
  return (
    <section className="part">
      {title && (
        <h2>
          <Inline>{title}</Inline>
        </h2>
      )}
      {drawing ? (
        <Diagram label={title ?? 'Graph'} drawing={drawing} trail={trail} />
      ) : (
        <Notice tone="info" action={<button onClick={() => ask(figure)}>Draw it</button>}>
          This graph is large. The page will not respond while it is being drawn.
        </Notice>
      )}
    </section>
  );
}
