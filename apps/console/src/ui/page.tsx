import type { ReactNode } from 'react';
import { Inline } from './text.tsx';

interface Props {
  readonly title: string;
  readonly badge?: ReactNode;
  readonly lead?: ReactNode;
  readonly actions?: ReactNode;
  readonly children: ReactNode;
}

export function Page({ title, badge, lead, actions, children }: Props): ReactNode {
  return (
    <div className="page stack">
      <title>{`${title} · Pawl`}</title>
      <div className="page-head">
        <div>
          <div className="row">
            <h1>
              <Inline>{title}</Inline>
            </h1>
            {badge}
          </div>
          {lead && <p className="muted">{lead}</p>}
        </div>
        <div className="row">{actions}</div>
      </div>
      {children}
    </div>
  );
}

/** Labels with their values. Those without a value are left out. */
export function Facts({ of: facts }: { of: Readonly<Record<string, ReactNode>> }): ReactNode {
  const known = Object.entries(facts).filter(([, value]) => Boolean(value));
  return (
    <dl className="facts">
      {known.map(([label, value]) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd>{typeof value === 'string' ? <Inline>{value}</Inline> : value}</dd>
        </div>
      ))}
    </dl>
  );
}
