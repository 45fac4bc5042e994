import { EventEmitter } from 'node:events';
import { constants } from 'node:os';
import type { Host } from '@pawl/host';
import { FAILED } from './exit.ts';

const SIGNALS = ['SIGINT', 'SIGTERM'] as const;
/** A reason to stop: one of the system's signals, or an error that nothing caught. */
export type Signal = (typeof SIGNALS)[number] | 'STRAY_ERROR';

export type Stoppable = Pick<Host, 'stop' | 'endGracePeriod'>;

/** Within the 30 seconds that Kubernetes allows by default. */
export const GRACE_MS = 25_000;

const raised = new EventEmitter<{ signal: [Signal] }>();

/** Resolves with the next signal, which then does not end the process by itself. */
export function nextSignal(): Promise<Signal> {
  return new Promise((resolve) => {
    const hear = (signal: Signal): void => {
      for (const name of SIGNALS) process.off(name, hear);
      raised.off('signal', hear);
      resolve(signal);
    };
    for (const name of SIGNALS) process.on(name, hear);
    raised.on('signal', hear);
  });
}

/** Gives whether anything was waiting for a signal. */
export function raise(signal: Signal): boolean {
  return raised.emit('signal', signal);
}

export function exitCodeOf(signal: Signal): number {
  return signal === 'STRAY_ERROR' ? FAILED : 128 + constants.signals[signal];
}

/** Stops a host, and lets its calls finish within the grace period. A signal ends the period at once. */
export function drain(host: Stoppable, graceMs: number): Promise<void> {
  void nextSignal().then(() => host.endGracePeriod());
  return host.stop(graceMs);
}
