import type { JsonObject } from '@pawl/kernel';
import { useMemo, type ReactNode } from 'react';
import { Diagram } from '../diagram/diagram.tsx';
import type { Trail } from '../diagram/figure.ts';
import { layOut } from '../diagram/lay-out.ts';
import { useFirst } from '../ui/states.tsx';
import { Inline } from '../ui/text.tsx';
import { figuresOf, type GraphFigure } from './figures.ts';

const FIGURES = 6;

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
  const drawing = useMemo(() => layOut(figure), [figure]);
  const title = figure.within.length > 0 ? `Inside ${figure.within.join(' › ')}` : undefined;
  return (
    <section className="part">
      {title && (
        <h2>
          <Inline>{title}</Inline>
        </h2>
      )}
      <Diagram label={title ?? 'Graph'} drawing={drawing} trail={trail} />
    </section>
  );
}
