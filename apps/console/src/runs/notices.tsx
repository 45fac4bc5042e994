import type { Run } from '@pawl/client';
import { useMutation } from '@tanstack/react-query';
import { RotateCw } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { path, post, withQuery } from '../api/request.ts';
import { useFleet } from '../fleet/use-fleet.ts';
import { hasRole, useUser } from '../session/user.ts';
import { count } from '../ui/format.ts';
import { Notice, Problem } from '../ui/notice.tsx';
import { Inline, Text } from '../ui/text.tsx';
import { When } from '../ui/time.tsx';

/** Whatever about a run needs someone's attention. */
export function RunNotices({ run }: { run: Run }): ReactNode {
  const { id, error, incident, warnings = [] } = run;
  const user = useUser();
  const retry = useMutation({ mutationFn: () => post(path`/v1/runs/${id}/retry`) });
  const tasks = run.waitingOn?.tasks.length ?? 0;
  const queues = run.waitingOn?.queues ?? [];
  const paused = run.waitingOn?.paused;
  const retryButton = hasRole(user, 'admin') && (
    <button disabled={retry.isPending} onClick={() => retry.mutate()}>
      <RotateCw /> Retry now
    </button>
  );
  const inboxLink = hasRole(user, 'approver') && (
    <Link className="button" href={withQuery('/inbox', { runId: id })}>
      Open in the inbox
    </Link>
  );
  return (
    <>
      {error && (
        <Notice tone="bad" title={<Inline>{error.code}</Inline>}>
          <Text>{error.message}</Text>
        </Notice>
      )}
      {incident && (
        <Notice tone="bad" title={<Inline>{`Incident: ${incident.code}`}</Inline>} action={retryButton}>
          <Text>{incident.message}</Text>
          Attempt {incident.attempts}
          {incident.retryAt ? (
            <>
              {' '}
              failed. The next is due <When at={incident.retryAt} />.
            </>
          ) : (
            ' is under way.'
          )}
        </Notice>
      )}
      <Problem error={incident && retry.error} />
      {paused && (
        <Notice tone="warn" title={<Inline>{`${paused.target} is paused by ${paused.by}`}</Inline>}>
          <Text>{paused.reason ?? 'This run goes on when the pause is lifted.'}</Text>
        </Notice>
      )}
      {tasks > 0 && (
        <Notice tone="warn" action={inboxLink}>
          This run is waiting for a person on {count(tasks, 'task')}.
        </Notice>
      )}
      {queues.length > 0 && hasRole(user, 'viewer') && <HeldUp on={queues} />}
      {warnings.map((warning) => (
        <Notice key={warning} tone="warn">
          <Text>{warning}</Text>
        </Notice>
      ))}
    </>
  );
}

/** What holds up the queues that a run waits on. The fleet counts throttled calls, and does not say whose they are. */
function HeldUp({ on }: { on: readonly string[] }): ReactNode {
  const queues = useFleet().data?.queues ?? [];
  const fleetLink = (
    <Link className="button" href="/fleet">
      Open the fleet
    </Link>
  );
  return queues
    .filter(({ name, workers, throttled }) => on.includes(name) && (workers === 0 || throttled > 0))
    .map(({ name, workers, throttled }) => (
      <Notice key={name} tone="warn" action={fleetLink}>
        This run has a call on <Inline>{name}</Inline>,{' '}
        {workers === 0 ? 'which has no worker.' : `where a quota holds back ${count(throttled, 'call')}.`}
      </Notice>
    ));
}
