import type { Task } from '@pawl/client';
import { useQuery } from '@tanstack/react-query';
import { ArrowLeft } from 'lucide-react';
import { useEffect, useRef, useState, type ReactNode } from 'react';
import { Link } from 'wouter';
import { get, hasCode, path } from '../api/request.ts';
import { useUser } from '../session/user.ts';
import { Notice } from '../ui/notice.tsx';
import { Loaded } from '../ui/states.tsx';
import { Inline } from '../ui/text.tsx';
import { When } from '../ui/time.tsx';
import { optionsFor, type Choice } from './choices.ts';
import { Claim } from './claim.tsx';
import { Decision } from './decision.tsx';
import { Reassign } from './reassign.tsx';
import { Key, useShortcuts } from './shortcuts.tsx';
import { TaskBody } from './task-body.tsx';
import { TimeLeft } from './task-list.tsx';
import { askerOf, plainly, titleOf } from './wording.ts';

interface Props {
  readonly id: string;
  /** The task as the list has it, shown until it has been fetched. */
  readonly listed?: Task;
  readonly listHref: string;
  readonly onDone: () => void;
}

export function TaskPane({ id, listed, listHref, onDone }: Props): ReactNode {
  const query = useQuery({
    queryKey: ['tasks', id],
    queryFn: () => get<Task>(path`/v1/tasks/${id}`),
    initialData: listed?.abridged ? undefined : listed,
    gcTime: 0,
  });
  const closed = hasCode(query.error, 'TASK_NOT_FOUND') && (
    <Notice tone="warn" urgent action={<button onClick={onDone}>Next task</button>}>
      <Inline>{plainly(query.error, id)}</Inline>
    </Notice>
  );
  return (
    <article className="task" aria-label="Task">
      <Link className="back" href={listHref}>
        <ArrowLeft /> Inbox
      </Link>
      {closed && !query.data ? (
        closed
      ) : (
        <Loaded query={{ ...query, error: closed ? null : query.error }}>
          {(task) => <OpenTask task={task} closed={closed} onDone={onDone} />}
        </Loaded>
      )}
    </article>
  );
}

function OpenTask({
  task,
  closed,
  onDone,
}: {
  task: Task;
  closed: ReactNode;
  onDone: () => void;
}): ReactNode {
  // A decision names the revision that the person has read, never one that arrived while they were deciding.
  const [read, setRead] = useState(task);
  // The form outlasts whatever interrupts it, or the rest of a comment would be taken for shortcuts.
  const [choice, choose] = useState<Choice>();
  const [comment, setComment] = useState('');
  const isChanged = task.revision !== read.revision;
  const { choices, limit } = optionsFor(task, useUser());
  const offered = closed || isChanged ? [] : choices;
  useShortcuts(Object.fromEntries(offered.map((each) => [each.shortcut, () => choose(each)])));

  const cancel = (): void => {
    choose(undefined);
    setComment('');
  };
  const acknowledge = (): void => {
    choose(undefined);
    setRead(task);
  };

  const heading = useRef<HTMLHeadingElement>(null);
  useEffect(() => {
    if (!choice) heading.current?.focus({ preventScroll: true });
  }, [choice]);

  return (
    <>
      <div className="task-body stack">
        <div className="page-head">
          <div>
            <h1 ref={heading} tabIndex={-1}>
              <Inline>{titleOf(task)}</Inline>
            </h1>
            <p className="muted">
              From <Inline>{askerOf(task)}</Inline>, <When at={task.createdAt} />
              {!closed && task.expiresAt && <TimeLeft until={task.expiresAt} />}
            </p>
          </div>
          {!closed && (
            <div className="row">
              <Reassign task={task} />
              <Claim task={task} />
            </div>
          )}
        </div>
        <TaskBody task={task} read={read} isOpen={!closed} />
      </div>
      <div className="decide stack">
        {closed}
        {!closed && isChanged && (
          <Notice tone="warn" urgent action={<button onClick={acknowledge}>I have read the changes</button>}>
            <Inline>{task.approvals[0]?.by ?? 'Someone'}</Inline> changed the details while you had this open.
          </Notice>
        )}
        {!closed && !isChanged && limit && (
          <Notice tone="info" urgent>
            <Inline>{limit}</Inline>
          </Notice>
        )}
        {choice && (
          <Decision
            task={task}
            choice={choice}
            isOffered={offered.includes(choice)}
            comment={comment}
            onComment={setComment}
            onCancel={cancel}
            onDone={onDone}
          />
        )}
        {!choice && offered.length > 0 && (
          <div className="choices">
            {offered.map((each) => (
              <button
                key={each.label}
                className={each.style}
                aria-keyshortcuts={each.shortcut}
                onClick={() => choose(each)}
              >
                {each.label} <Key>{each.shortcut}</Key>
              </button>
            ))}
          </div>
        )}
      </div>
    </>
  );
}
