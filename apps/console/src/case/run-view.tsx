import type { Plan, PlanItem } from '@pawl/client';
import { useQuery } from '@tanstack/react-query';
import { useState, type ReactNode } from 'react';
import { get, path } from '../api/request.ts';
import type { ViewProps } from '../runs/run-types.ts';
import { Values } from '../runs/values.tsx';
import { hasRole, useUser } from '../session/user.ts';
import { Loaded } from '../ui/states.tsx';
import { CommandDialog, type Intent } from './command.tsx';
import { Item } from './item.tsx';

/** A case's run: its stages and items in their states, what the user may do with them, and its variables. */
export default function CaseRun({ run }: ViewProps): ReactNode {
  const user = useUser();
  const [intent, intend] = useState<Intent>();
  const query = useQuery({
    queryKey: ['runs', run.id, 'plan'],
    queryFn: () => get<Plan>(path`/v1/runs/${run.id}/plan`),
  });
  const steers = hasRole(user, 'admin') || (hasRole(user, 'caller') && run.startedBy === user.name);

  const within = (items: readonly PlanItem[], stage?: number): ReactNode =>
    items
      .filter((item) => item.stage === stage)
      .map((item) => (
        <Item key={item.instance ?? item.item} of={item} onAction={(action) => intend({ action, item })}>
          {item.kind === 'stage' && item.instance !== undefined && within(items, item.instance)}
        </Item>
      ));
  return (
    <>
      <Loaded query={query}>
        {({ items, variables }) => (
          <>
            {items.length === 0 && <p className="muted">The case has not started.</p>}
            <div className="plan">{within(items)}</div>
            {steers && run.endedAt === undefined && (
              <button className="fit" onClick={() => intend({ action: 'set' })}>
                Set variables
              </button>
            )}
            <Values title="Variables" entries={Object.entries(variables)} />
          </>
        )}
      </Loaded>
      {intent && <CommandDialog runId={run.id} intent={intent} onClose={() => intend(undefined)} />}
    </>
  );
}
