import type { Run } from '@pawl/client';
import type { ReactNode } from 'react';
import { cost, duration, number } from '../ui/format.ts';
import { timeIn, type Span, type SpanKind } from './spans.ts';
import { Elapsed, useEnd } from './status.tsx';

const KINDS: Record<SpanKind, string> = { model: 'Model', tool: 'Tools', child: 'Children', wait: 'Waiting' };

/** Where a run's time and tokens went. It is also the waterfall's legend. */
export function Totals({ run, spans }: { run: Run; spans: readonly Span[] }): ReactNode {
  const end = useEnd(run);
  const kinds = (Object.keys(KINDS) as SpanKind[]).filter(
    (kind) => kind !== 'child' || spans.some((span) => span.kind === kind),
  );
  return (
    <dl className="totals">
      <div>
        <dt>Duration</dt>
        <dd>
          <Elapsed run={run} />
        </dd>
      </div>
      {kinds.map((kind) => (
        <div key={kind}>
          <dt>
            <span className={`dot ${kind}`} /> {KINDS[kind]}
          </dt>
          <dd>{duration(timeIn(spans, kind, end))}</dd>
        </div>
      ))}
      <div>
        <dt>Tokens in / out</dt>
        <dd>
          {number(run.usage.inputTokens)} / {number(run.usage.outputTokens)}
        </dd>
      </div>
      {run.usage.cost !== undefined && (
        <div>
          <dt>Cost</dt>
          <dd>{cost(run.usage.cost)}</dd>
        </div>
      )}
    </dl>
  );
}
