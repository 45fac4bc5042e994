import { createHash } from 'node:crypto';
import type { ModelTarget, Outcome } from '@pawl/kernel';
import { decodeCooldown, encodeCooldown, COOLDOWN_TOPIC } from '@pawl/protocol';
import type { Core } from '../core.ts';

const RESEND_TOPIC = 'quota.recap';
const DEFAULT_MS = 1000;
/** Others' calls try again after this, however long the provider asked one call to wait. */
const LONGEST_MS = 300_000;

/** Providers limit each model of each account, so that is what a 429 is taken to be about. */
export function subjectOf({ provider, model, baseURL, secretRef, headers = {} }: ModelTarget): string {
  const secretHeaders = Object.entries(headers).filter(([, value]) => typeof value !== 'string');
  return createHash('sha256')
    .update(JSON.stringify([provider, model, baseURL, secretRef, ...secretHeaders]))
    .digest('base64url');
}

/** The models that have answered 429, and for how long to leave each alone. Workers tell each other by signal. */
export class Cooldowns {
  private readonly ends = new Map<string, number>();

  constructor(
    private readonly core: Pick<Core, 'broker' | 'clock'>,
    private readonly onLifted: () => void,
  ) {}

  get any(): boolean {
    return this.ends.size > 0 && [...this.ends.keys()].some((subject) => this.remainingMs(subject) > 0);
  }

  remainingMs(subject: string): number {
    const remaining = (this.ends.get(subject) ?? 0) - this.core.clock.now();
    if (remaining <= 0) this.ends.delete(subject);
    return Math.max(0, remaining);
  }

  /** Listens until the returned function is called, and first asks for the cooldowns that it has missed. */
  listen(): () => void {
    const { broker } = this.core;
    const stops = [
      broker.listen(COOLDOWN_TOPIC, (body) => {
        const { subject, forMs } = decodeCooldown(body);
        this.set(subject, forMs);
      }),
      broker.listen(RESEND_TOPIC, () => {
        for (const subject of this.ends.keys())
          if (this.remainingMs(subject) > 0) this.broadcast(subject, this.remainingMs(subject));
      }),
    ];
    this.signal(RESEND_TOPIC);
    return () => stops.forEach((stop) => stop());
  }

  /** With 0, it ends the cooldown. */
  declare(subject: string, forMs: number): void {
    this.set(subject, forMs);
    this.broadcast(subject, forMs);
  }

  private set(subject: string, forMs: number): void {
    if (forMs > this.remainingMs(subject))
      this.ends.set(subject, this.core.clock.now() + Math.min(forMs, LONGEST_MS));
    else if (forMs === 0 && this.ends.delete(subject)) this.onLifted();
  }

  private broadcast(subject: string, forMs: number): void {
    this.signal(COOLDOWN_TOPIC, encodeCooldown({ subject, forMs: Math.min(forMs, LONGEST_MS) }));
  }

  /** The signal may be lost. A worker that misses a cooldown gets its own 429 from the provider. */
  private signal(topic: string, body?: Uint8Array): void {
    this.core.broker.dispatch([{ kind: 'signal', topic, body }]).catch(() => undefined);
  }
}

/** How long an outcome asks every worker to wait. */
export function cooldownAskedBy(outcome: Outcome<unknown> | undefined): number {
  if (outcome?.ok !== false || outcome.error.reason !== 'rate_limited' || !outcome.retry) return 0;
  return outcome.retryAfterMs ?? DEFAULT_MS;
}
