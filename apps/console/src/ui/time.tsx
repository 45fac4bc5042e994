import type { ReactNode } from 'react';
import { useNow } from '../api/clock.ts';
import { MINUTE, roughly } from './format.ts';

/** `5 minutes ago` or `in 2 hours`, with the exact time as its tooltip. */
export function When({ at }: { at: string }): ReactNode {
  const ago = useNow() - Date.parse(at);
  const past = ago < MINUTE ? 'just now' : `${roughly(ago)} ago`;
  return (
    <time dateTime={at} title={new Date(at).toLocaleString()}>
      {ago < -2000 ? `in ${roughly(-ago)}` : past}
    </time>
  );
}
