import type { Host } from '@pawl/host';

const SIGNALS = ['SIGINT', 'SIGTERM'] as const;
export type Signal = (typeof SIGNALS)[number];

/** Within the 30 seconds that Kubernetes allows by default. */
export const GRACE_MS = 25_000;

/** Resolves with the next SIGINT or SIGTERM, which then does not end the process by itself. */
export function nextSignal(): Promise<Signal> {
  return new Promise((resolve) => {
    const hear = (signal: Signal): void => {
      for (const name of SIGNALS) process.off(name, hear);
      resolve(signal);
    };
    for (const name of SIGNALS) process.on(name, hear);
  });
}

/** Stops a host, and lets its calls finish within the grace period. A signal ends the period at once. */
export function drain(host: Host, graceMs: number): Promise<void> {
  void nextSignal().then(() => host.hurry());
  return host.stop(graceMs);
}
