import type { RunStatus, RunSummary } from '@pawl/client';
import type { ReactNode } from 'react';
import { useNow } from '../api/clock.ts';
import { duration, words } from '../ui/format.ts';
import { Badge, type Tone } from '../ui/notice.tsx';

const TONES: Record<RunStatus, Tone | undefined> = {
  running: 'info',
  waiting: 'warn',
  completed: 'good',
  failed: 'bad',
  cancelled: undefined,
};

export function Status({ run: { status, incident } }: { run: RunSummary }): ReactNode {
  return (
    <Badge tone={incident ? 'bad' : TONES[status]}>
      <span className={status === 'running' ? 'dot pulse' : 'dot'} />
      {incident ? 'Incident' : words(status)}
    </Badge>
  );
}

/** The end of a run or, while it goes on, the present. */
export function useEnd({ endedAt }: RunSummary): number {
  const now = useNow(endedAt === undefined);
  return endedAt === undefined ? now : Date.parse(endedAt);
}

export function Elapsed({ run }: { run: RunSummary }): ReactNode {
  return duration(useEnd(run) - Date.parse(run.createdAt));
}
