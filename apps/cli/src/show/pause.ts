import type { Pause } from '@pawl/client';
import { table } from '../terminal/text.ts';

export function describePause({ target, by, reason }: Pause): string {
  return `${target} is paused by ${by}${reason === undefined ? '' : `: ${reason}`}`;
}

export function describePauses(pauses: readonly Pause[]): string {
  if (pauses.length === 0) return 'Nothing is paused.';
  return table([
    ['TARGET', 'SINCE', 'BY', 'REASON'],
    ...pauses.map(({ target, at, by, reason = '' }) => [target, at, by, reason]),
  ]);
}
