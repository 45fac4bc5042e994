import { useEffect, useState } from 'react';

/** A `Date` header is too coarse to correct a smaller difference. */
const TOLERANCE_MS = 5000;

let skew = 0;

export function setClock(dateHeader: string | null): void {
  const difference = Date.parse(dateHeader ?? '') - Date.now();
  skew = Math.abs(difference) > TOLERANCE_MS ? difference : 0;
}

/** The gateway's time, so that a device with a wrong clock still shows how long a task has left. */
export function now(): number {
  return Date.now() + skew;
}

export function useNow(ticking = true): number {
  const [time, setTime] = useState(now);
  useEffect(() => {
    if (!ticking) return undefined;
    const timer = setInterval(() => setTime(now()), 1000);
    return () => clearInterval(timer);
  }, [ticking]);
  return time;
}
