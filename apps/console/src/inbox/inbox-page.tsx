import type { Task } from '@pawl/client';
import { CheckCheck } from 'lucide-react';
import type { ReactNode } from 'react';
import { Redirect, useLocation, useParams } from 'wouter';
import { now } from '../api/clock.ts';
import { path, withQuery } from '../api/request.ts';
import { usePages } from '../api/use-pages.ts';
import { useRefresh } from '../api/use-refresh.ts';
import { useStream } from '../api/use-stream.ts';
import { useUser } from '../session/user.ts';
import { DAY, HOUR } from '../ui/format.ts';
import { Badge } from '../ui/notice.tsx';
import { useMedia } from '../ui/preferences.ts';
import { Select } from '../ui/select.tsx';
import { Empty, Loaded, NextPage } from '../ui/states.tsx';
import { useFilters } from '../ui/use-filters.ts';
import { usePlace } from './place.ts';
import { ShortcutHelp, useShortcuts } from './shortcuts.tsx';
import { TaskList } from './task-list.tsx';
import { TaskPane } from './task-pane.tsx';
import { useClickGuard } from './use-click-guard.ts';

const AGES = [
  { key: 'new', label: 'Under an hour old', bound: 'since', ms: HOUR },
  { key: 'hour', label: 'Over an hour old', bound: 'until', ms: HOUR },
  { key: 'day', label: 'Over a day old', bound: 'until', ms: DAY },
];
/** Tasks grow into an age filter without any event. */
const REFETCH_MS = 60_000;

export function InboxPage(): ReactNode {
  const { id } = useParams<{ id?: string }>();
  const [, navigate] = useLocation();
  const [filters, change] = useFilters();
  const { group, runId } = filters;
  const age = AGES.find(({ key }) => key === filters.age);
  const tasks = usePages<Task>(
    ['tasks', filters],
    '/v1/tasks',
    () => ({ group, runId, ...(age && { [age.bound]: new Date(now() - age.ms).toISOString() }) }),
    REFETCH_MS,
  );
  const refresh = useRefresh('tasks');
  const broken = useStream('/v1/task-events', { onOpen: refresh, onMessages: refresh });

  const items = tasks.data ?? [];
  const user = useUser();
  const { listed, previous, next, upcoming } = usePlace(items, id, user);
  const hrefOf = (task?: Task): string => withQuery(task ? path`/inbox/${task.id}` : '/inbox', filters);
  const open = (task?: Task): void => task && navigate(hrefOf(task));
  useShortcuts({ j: () => open(next), k: () => open(previous) });

  const [isGuarded, raiseGuard] = useClickGuard(id);
  const sideBySide = useMedia('(width > 60rem)');
  const known = [...(user.groups ?? []), ...items.flatMap((task) => task.groups), ...(group ? [group] : [])];
  const total = `${items.length}${tasks.hasNextPage ? '+' : ''}`;
  return (
    <div className={id ? 'inbox with-task' : 'inbox'} data-guarded={isGuarded || undefined}>
      <title>{`${items.length > 0 ? `(${total}) ` : ''}Inbox · Pawl`}</title>
      {sideBySide && !id && items[0] && !tasks.isFetching && <Redirect to={hrefOf(items[0])} replace />}
      <section className="queue" aria-label="Open tasks">
        <div className="queue-head">
          <div className="row">
            <h1>Inbox</h1>
            {items.length > 0 && <Badge>{total}</Badge>}
            <span className="push" role="status">
              {broken && <Badge tone="warn">Reconnecting…</Badge>}
            </span>
            <ShortcutHelp />
          </div>
          <div className="filters">
            <Select
              label="Group"
              value={group}
              options={[
                ['', 'All groups'],
                ...[...new Set(known)].sort().map((name) => [name, name] as const),
              ]}
              onChange={(value) => change({ group: value })}
            />
            <Select
              label="Age"
              value={age?.key}
              options={[['', 'Any age'], ...AGES.map(({ key, label }) => [key, label] as const)]}
              onChange={(value) => change({ age: value })}
            />
          </div>
          {runId && <button onClick={() => change({ runId: '' })}>Showing one run. Show all</button>}
        </div>
        <Loaded query={tasks}>
          {() =>
            items.length > 0 ? (
              <TaskList tasks={items} current={id} hrefOf={hrefOf} />
            ) : (
              <Empty
                icon={CheckCheck}
                title={(group ?? age ?? runId) ? 'No task matches' : 'You are all caught up'}
              >
                New tasks appear here as soon as they need you.
              </Empty>
            )
          }
        </Loaded>
        <NextPage of={tasks} />
      </section>
      {id && (
        <TaskPane
          key={id}
          id={id}
          listed={listed}
          listHref={hrefOf()}
          onDone={() => {
            raiseGuard();
            navigate(hrefOf(upcoming), { replace: true });
          }}
        />
      )}
    </div>
  );
}
