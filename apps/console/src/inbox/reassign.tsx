import type { Task } from '@pawl/client';
import { useMutation } from '@tanstack/react-query';
import { Forward } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { path, post } from '../api/request.ts';
import { hasRole, useUser } from '../session/user.ts';
import { Dialog } from '../ui/dialog.tsx';
import { Form } from '../ui/form.tsx';
import { listed } from '../ui/format.ts';
import { Problem } from '../ui/notice.tsx';
import { useToast } from '../ui/toasts.tsx';
import { plainly } from './wording.ts';

export function Reassign({ task }: { task: Task }): ReactNode {
  const [open, setOpen] = useState(false);
  if (!hasRole(useUser(), 'admin')) return null;
  return (
    <>
      <button onClick={() => setOpen(true)}>
        <Forward /> Reassign
      </button>
      {open && <ReassignDialog task={task} onClose={() => setOpen(false)} />}
    </>
  );
}

function ReassignDialog({ task, onClose }: { task: Task; onClose: () => void }): ReactNode {
  const [lines, setLines] = useState(task.groups.join('\n'));
  const [comment, setComment] = useState('');
  const toast = useToast();
  const groups = lines.split('\n').flatMap((line) => line.trim() || []);
  const reassign = useMutation({
    mutationFn: () =>
      post(path`/v1/tasks/${task.id}/reassign`, { groups, comment: comment.trim() || undefined }),
    onSuccess() {
      toast(`Reassigned to ${listed(groups)}`);
      onClose();
    },
  });
  return (
    <Dialog title="Reassign this task" onClose={onClose}>
      <Form className="stack" action={reassign} onSubmit={() => reassign.mutate()}>
        <p className="muted">Only these groups will be able to decide it. Any claim on it ends.</p>
        <label className="field">
          Groups, one on each line
          <textarea required value={lines} onChange={({ target }) => setLines(target.value)} />
        </label>
        <label className="field">
          <span>
            Comment <span className="muted">(optional)</span>
          </span>
          <input value={comment} onChange={({ target }) => setComment(target.value)} />
        </label>
        <Problem error={reassign.error && plainly(reassign.error, task.id)} />
        <button className="primary fit">Reassign</button>
      </Form>
    </Dialog>
  );
}
