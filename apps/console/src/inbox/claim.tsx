import type { Task } from '@pawl/client';
import { isPersonal } from '@pawl/kernel';
import { useMutation, useQueryClient } from '@tanstack/react-query';
import { Hand } from 'lucide-react';
import { useEffect, type ReactNode } from 'react';
import { now } from '../api/clock.ts';
import { hasCode, path, post } from '../api/request.ts';
import { useRefresh } from '../api/use-refresh.ts';
import { hasRole, useUser } from '../session/user.ts';
import { Badge, Problem } from '../ui/notice.tsx';
import { isAddressed } from './choices.ts';
import { Key, useShortcuts } from './shortcuts.tsx';
import { plainly } from './wording.ts';

const ACTIVITY = ['pointermove', 'pointerdown', 'keydown', 'wheel'];

/** Claims or releases a task. A claim is renewed for as long as its holder is active on the page. */
export function Claim({ task }: { task: Task }): ReactNode {
  const user = useUser();
  const queries = useQueryClient();
  const refresh = useRefresh('tasks');
  const { mutate, error, isPending } = useMutation({
    mutationFn: (action: 'claim' | 'release') => post<Task>(path`/v1/tasks/${task.id}/${action}`),
    onSuccess: (changed) => queries.setQueryData(['tasks', task.id], changed),
    onError: refresh,
  });
  const isMine = task.claimedBy === user.name;
  const mayClaim = hasRole(user, 'approver') && isAddressed(task, user) && !isPersonal(task);
  const isOffered = isMine || (task.claimedBy === undefined && mayClaim);
  const toggle = (): void => {
    if (isOffered && !isPending) mutate(isMine ? 'release' : 'claim');
  };
  useShortcuts({ c: toggle });

  const heldUntil = isMine && !isPending ? task.claimedUntil : undefined;
  useEffect(() => {
    if (heldUntil === undefined) return undefined;
    return whenActiveAfter((Date.parse(heldUntil) - now()) / 2, () => mutate('claim'));
  }, [heldUntil, mutate]);

  if (!isOffered) return null;
  return (
    <>
      {isMine && <Badge tone="good">Claimed by you</Badge>}
      <button
        aria-keyshortcuts="c"
        title={isMine ? 'Let others decide this' : 'Keep others from deciding this while you look into it'}
        onClick={toggle}
      >
        <Hand /> {isMine ? 'Release' : 'Claim'} <Key>c</Key>
      </button>
      {!hasCode(error, 'TASK_CLAIMED') && <Problem error={error && plainly(error, task.id)} />}
    </>
  );
}

/** Calls `then` once: when the time has passed and the person has done anything since now. Gives a way to stop. */
function whenActiveAfter(ms: number, then: () => void): () => void {
  const stop = new AbortController();
  const { signal } = stop;
  const active = new Promise((resolve) => {
    for (const type of ACTIVITY) addEventListener(type, resolve, { signal, passive: true });
  });
  const timer = setTimeout(() => void active.then(() => signal.aborted || then()), Math.max(ms, 500));
  return () => {
    stop.abort();
    clearTimeout(timer);
  };
}
