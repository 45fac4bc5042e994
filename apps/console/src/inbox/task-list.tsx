import type { Task } from '@pawl/client';
import { Clock, UserRound } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { useNow } from '../api/clock.ts';
import { useUser } from '../session/user.ts';
import { HOUR, roughly } from '../ui/format.ts';
import { Badge } from '../ui/notice.tsx';
import { Line } from '../ui/text.tsx';
import { When } from '../ui/time.tsx';
import { gistOf, situationOf, titleOf } from './wording.ts';

interface Props {
  readonly tasks: readonly Task[];
  readonly current?: string;
  readonly hrefOf: (task: Task) => string;
}

export function TaskList({ tasks, current, hrefOf }: Props): ReactNode {
  const { name } = useUser();
  return (
    <ul className="tasks">
      {tasks.map((task) => (
        <li key={task.id} ref={task.id === current ? bringIntoView : undefined}>
          <Link href={hrefOf(task)} aria-current={task.id === current}>
            <span className="task-title">
              <Line>{titleOf(task)}</Line>
              <When at={task.createdAt} />
            </span>
            <Line>{gistOf(task)}</Line>
            <span className="row">
              <Badge tone={situationOf(task).tone}>{situationOf(task).badge}</Badge>
              {task.approvalsRequired !== undefined && (
                <Badge>
                  {task.approvals.length} of {task.approvalsRequired}
                </Badge>
              )}
              {task.claimedBy !== undefined && (
                <Badge>
                  <UserRound />
                  <Line>{task.claimedBy === name ? 'You' : task.claimedBy}</Line>
                </Badge>
              )}
              {task.expiresAt && <TimeLeft until={task.expiresAt} />}
            </span>
          </Link>
        </li>
      ))}
    </ul>
  );
}

export function TimeLeft({ until }: { until: string }): ReactNode {
  const left = Date.parse(until) - useNow();
  return (
    <time
      className={left < HOUR ? 'left soon' : 'left'}
      dateTime={until}
      title={new Date(until).toLocaleString()}
    >
      <Clock />
      {left > 0 ? `${roughly(left)} left` : 'Out of time'}
    </time>
  );
}

function bringIntoView(element: HTMLElement | null): void {
  element?.scrollIntoView({ block: 'nearest' });
}
