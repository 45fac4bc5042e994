import type { Run } from '@pawl/client';
import { useMutation } from '@tanstack/react-query';
import { Ban } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { path, post } from '../api/request.ts';
import { hasRole, useUser } from '../session/user.ts';
import { Dialog } from '../ui/dialog.tsx';
import { Form } from '../ui/form.tsx';
import { Problem } from '../ui/notice.tsx';

export function Cancel({ run }: { run: Run }): ReactNode {
  const user = useUser();
  const [asking, setAsking] = useState(false);
  const cancel = useMutation({ mutationFn: () => post(path`/v1/runs/${run.id}/cancel`) });
  const may = hasRole(user, 'admin') || (hasRole(user, 'caller') && run.startedBy === user.name);
  if (run.endedAt !== undefined || !may) return null;
  return (
    <>
      <button className="danger" onClick={() => setAsking(true)}>
        <Ban /> Cancel run
      </button>
      {asking && (
        <Dialog title="Cancel this run?" onClose={() => setAsking(false)}>
          <Form className="stack" action={cancel} onSubmit={() => cancel.mutate()}>
            <p>Its children and its open tasks end with it. Calls that were already made are not undone.</p>
            <Problem error={cancel.error} />
            <div className="row">
              <button type="button" onClick={() => setAsking(false)}>
                Keep it running
              </button>
              <button className="primary danger">Yes, cancel it</button>
            </div>
          </Form>
        </Dialog>
      )}
    </>
  );
}
