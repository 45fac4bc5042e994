import type { Page, Schedule } from '@pawl/client';
import { table } from '../terminal/text.ts';

export function describeSchedules({ items }: Page<Schedule>): string {
  if (items.length === 0) return 'No schedules. They are set in pawl.yaml, under "schedules".';
  return table([
    ['NAME', 'CRON', 'TIME ZONE', 'NEXT', 'STATUS', 'LAST RUN'],
    ...items.map(({ name, cron, timeZone, pausedBy, nextAt, lastRun, waitingSince }) => [
      name,
      cron,
      timeZone,
      nextAt ?? (pausedBy === undefined ? '-' : `paused by ${pausedBy}`),
      lastRun?.status ?? (waitingSince === undefined ? '-' : 'not yet started'),
      lastRun?.id ?? '-',
    ]),
  ]);
}
