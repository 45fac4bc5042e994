import { performance } from 'node:perf_hooks';

/** Time, as a port, so that a test can move it. */
export interface Clock {
  /** Milliseconds since the epoch. */
  now(): number;
  /** Calls back once, unless the returned function is called first. The delay is at most 24 days. */
  after(ms: number, callback: () => void): () => void;
  /** How long the event loop has had nothing to do, in all. Only a real clock has this. */
  idleMs?(): number;
}

export const systemClock: Required<Clock> = {
  now: () => Date.now(),
  idleMs: () => performance.eventLoopUtilization().idle,
  after(ms, callback) {
    const timer = setTimeout(callback, ms);
    return () => clearTimeout(timer);
  },
};

/** Resolves after the delay, or as soon as the signal aborts. */
export function sleep(clock: Clock, ms: number, signal: AbortSignal): Promise<void> {
  if (signal.aborted) return Promise.resolve();
  return new Promise((resolve) => {
    const cancel = clock.after(ms, finish);
    signal.addEventListener('abort', finish);
    function finish(): void {
      cancel();
      signal.removeEventListener('abort', finish);
      resolve();
    }
  });
}

/** Calls back at each interval until the returned function is called. */
export function every(clock: Clock, ms: number, callback: () => void): () => void {
  let cancel = clock.after(ms, tick);
  function tick(): void {
    cancel = clock.after(ms, tick);
    callback();
  }
  return () => cancel();
}
