import { messageOf } from '@pawl/kernel';
import { CircleAlert, CircleCheck, Info, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { Text } from './text.tsx';

const ICONS = { info: Info, good: CircleCheck, warn: TriangleAlert, bad: CircleAlert };

export type Tone = keyof typeof ICONS;

interface Props {
  readonly tone: Tone;
  readonly title?: ReactNode;
  readonly children?: ReactNode;
  readonly action?: ReactNode;
  /** Screen readers speak it as it appears. */
  readonly urgent?: boolean;
}

export function Notice({ tone, title, children, action, urgent = false }: Props): ReactNode {
  const Icon = ICONS[tone];
  return (
    <div className={`notice ${tone}`} role={urgent ? 'alert' : undefined}>
      <Icon />
      <div>
        {title && <strong>{title}</strong>}
        {children}
      </div>
      {action}
    </div>
  );
}

/** Shows nothing without an error. */
export function Problem({ error, action }: { error: unknown; action?: ReactNode }): ReactNode {
  if (!error) return null;
  return (
    <Notice tone="bad" action={action} urgent>
      <Text>{messageOf(error)}</Text>
    </Notice>
  );
}

export function Badge({ tone, children }: { tone?: Tone; children: ReactNode }): ReactNode {
  return <span className={`badge ${tone ?? ''}`}>{children}</span>;
}
