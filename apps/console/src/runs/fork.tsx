import type { JsonObject, Run } from '@pawl/client';
import { useMutation } from '@tanstack/react-query';
import { GitFork } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { useLocation } from 'wouter';
import { path, post } from '../api/request.ts';
import { Fields } from '../form/field.tsx';
import { hasRole, useUser } from '../session/user.ts';
import { Dialog } from '../ui/dialog.tsx';
import { Form } from '../ui/form.tsx';
import { Problem } from '../ui/notice.tsx';

interface Props {
  readonly runId: string;
  readonly seq: number;
}

const CHANGES = {
  properties: {
    ref: { type: 'string', title: 'Another definition', description: 'As name, or name@3 for a version.' },
    variables: { type: 'object', title: 'Inputs to add or replace' },
  },
};

export function Fork(props: Props): ReactNode {
  const [open, setOpen] = useState(false);
  if (!hasRole(useUser(), 'admin')) return null;
  const label = `Fork from event ${props.seq}`;
  return (
    <>
      <button className="icon" aria-label={label} title={label} onClick={() => setOpen(true)}>
        <GitFork />
      </button>
      {open && (
        <Dialog title={label} onClose={() => setOpen(false)}>
          <ForkForm {...props} />
        </Dialog>
      )}
    </>
  );
}

function ForkForm({ runId, seq }: Props): ReactNode {
  const [, navigate] = useLocation();
  const [changes, setChanges] = useState<JsonObject>({});
  const fork = useMutation({
    mutationFn: () => post<Run>(path`/v1/runs/${runId}/fork`, { ...changes, at: seq }),
    onSuccess: ({ id }) => navigate(path`/runs/${id}`),
  });
  return (
    <Form className="stack" action={fork} onSubmit={() => fork.mutate()}>
      <p className="muted">
        A new run shares the history up to this step and carries on from it. Its calls are real. This run
        stays as it is.
      </p>
      <Fields schema={CHANGES} value={changes} onChange={setChanges} />
      <Problem error={fork.error} />
      <button className="primary fit">Fork</button>
    </Form>
  );
}
