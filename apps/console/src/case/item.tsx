import type { PlanItem } from '@pawl/client';
import { Cog, Flag, FolderOpen, Hand, Layers, Timer, User, Workflow, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { path } from '../api/request.ts';
import { words } from '../ui/format.ts';
import { Badge, type Tone } from '../ui/notice.tsx';
import { Inline } from '../ui/text.tsx';
import { When } from '../ui/time.tsx';

const ICONS: Record<PlanItem['kind'], LucideIcon> = {
  stage: Layers,
  task: Cog,
  humanTask: User,
  processTask: Workflow,
  caseTask: FolderOpen,
  milestone: Flag,
  userEventListener: Hand,
  timerEventListener: Timer,
};

const TONES: Partial<Record<PlanItem['state'], Tone>> = {
  enabled: 'warn',
  active: 'info',
  completed: 'good',
  failed: 'bad',
};

interface Props {
  readonly of: PlanItem;
  readonly onAction: (action: PlanItem['actions'][number]) => void;
  /** What a stage holds. */
  readonly children: ReactNode;
}

export function Item({ of: item, onAction, children }: Props): ReactNode {
  const { kind, state, name = item.item, required, actions, error, runId, taskId, dueAt } = item;
  const Icon = ICONS[kind];
  return (
    <div
      className="plan-item"
      data-kind={kind}
      data-state={state}
      role="group"
      aria-label={`${name}, ${state}`}
    >
      <div className="title" title={item.documentation}>
        <Icon role="img" aria-label={words(kind)} />
        <b>
          <Inline>{name}</Inline>
        </b>
      </div>
      <div className="standing">
        <Badge tone={TONES[state]}>{words(state)}</Badge>
        {required && <Badge>Required</Badge>}
        {runId !== undefined && <Link href={path`/runs/${runId}`}>Its run</Link>}
        {taskId !== undefined && <Link href={path`/inbox/${taskId}`}>Its task</Link>}
        {dueAt !== undefined && <When at={dueAt} />}
        {actions.map((action) => (
          <button key={action} aria-label={`${words(action)} ${name}`} onClick={() => onAction(action)}>
            {words(action)}
          </button>
        ))}
      </div>
      {error && (
        <small>
          <Inline>{`${error.code}: ${error.message}`}</Inline>
        </small>
      )}
      {children && <div className="plan">{children}</div>}
    </div>
  );
}
