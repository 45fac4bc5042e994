import type { LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { Line } from '../ui/text.tsx';
import { Fork } from './fork.tsx';
import type { SpanKind } from './spans.ts';

export interface StepContent {
  readonly Icon: LucideIcon;
  readonly kind?: SpanKind;
  readonly title: string;
  readonly note?: ReactNode;
  readonly body?: ReactNode;
}

/** One item of a transcript. With a `seq`, a fork can start from it. */
export function Step({
  runId,
  seq,
  Icon,
  kind,
  title,
  note,
  body,
}: StepContent & { runId: string; seq?: number }): ReactNode {
  return (
    <li className="step">
      <span className={`step-icon ${kind ?? ''}`}>
        <Icon />
      </span>
      <div>
        <div className="step-head">
          <Line>{title}</Line>
          <small className="row">{note}</small>
          {seq !== undefined && <Fork runId={runId} seq={seq} />}
        </div>
        <div className="part">{body}</div>
      </div>
    </li>
  );
}
