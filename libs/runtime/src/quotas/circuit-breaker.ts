import {
  nextModelOf,
  OUTAGE_REASONS,
  outageReasonOf,
  type Fault,
  type ModelEffect,
  type OutageReason,
  type Outcome,
  type Pending,
  type Run,
} from '@pawl/kernel';
import { every } from '@pawl/ports';
import { decodeCooldown, encodeCooldown } from '@pawl/protocol';
import { LRUCache } from 'lru-cache';
import type { BaseCore } from '../base-core.ts';
import { modelCallOf } from '../calls/transcripts.ts';
import { subjectOf } from './cooldowns.ts';

const RESEND_TOPIC = 'circuit.recap';
const topicOf = (reason: OutageReason): string => `circuit.${reason}`;

/** How long a circuit stays open when the provider names no time. */
const OPEN_MS = { unavailable: 30_000, quota: 30_000, rate_limited: 5000 };
const LONGEST_MS = 300_000;
/** A probe keeps the circuit open for this long, and renews that while it lasts. */
const PROBE_MS = 30_000;
const RENEWALS_PER_PROBE = 3;
/** Each worker waits up to this share longer, so that the first to probe has told the others before they would. */
const STAGGER = 0.2;
/** Its multiples spread evenly over a range. */
const GOLDEN_RATIO = (1 + Math.sqrt(5)) / 2;
const MOST_CIRCUITS = 1000;

const WORDS = {
  unavailable: 'was unavailable',
  rate_limited: 'had reached its rate limit',
  quota: 'had used up its credit or quota',
};

interface OpenCircuit {
  readonly reason: OutageReason;
  /** From then on, the next call is a probe. */
  readonly until: number;
}

/**
 * The models that are out, which calls with a fallback pass over. Workers tell each other by signal. One that misses
 * a signal makes one call too many, or stays with the fallback until it probes.
 */
export class CircuitBreaker {
  private readonly open = new LRUCache<string, OpenCircuit>({ max: MOST_CIRCUITS });
  private readonly probing = new Set<string>();
  /** This worker's share of the stagger. It comes from the clock, so that a simulation can repeat it. */
  private stagger = 0;

  constructor(private readonly core: Pick<BaseCore, 'store' | 'clock'>) {}

  /** Listens until the returned function is called, and first asks for the open circuits that it has missed. */
  listen(): () => void {
    const { store, clock } = this.core;
    this.stagger = STAGGER * ((clock.now() * GOLDEN_RATIO) % 1);
    const stops = [
      ...OUTAGE_REASONS.map((reason) =>
        store.listen(topicOf(reason), (body) => {
          const { subject, forMs } = decodeCooldown(body);
          this.set(subject, reason, forMs);
        }),
      ),
      store.listen(RESEND_TOPIC, () => {
        for (const [subject, { reason, until }] of [...this.open.entries()]) {
          // Without the stagger, which the hearers add again.
          const forMs = Math.ceil((until - clock.now()) / (1 + this.stagger));
          if (forMs > 0) this.signal(topicOf(reason), encodeCooldown({ subject, forMs }));
        }
      }),
    ];
    this.signal(RESEND_TOPIC);
    return () => stops.forEach((stop) => stop());
  }

  /** The fault that sends a call on to its next model, if this one is not to be asked. */
  refusal(subject: string, call: Pending<ModelEffect>): Fault | undefined {
    const circuit = nextModelOf(call) && this.open.get(subject);
    if (!circuit) return undefined;
    // A call in an incident has found no model that works, so it asks each of them again, unless told to wait.
    if (call.incident && circuit.reason !== 'rate_limited') return undefined;
    const remainingMs = Math.max(0, circuit.until - this.core.clock.now());
    return remainingMs > 0 || this.probing.has(subject)
      ? passedOver(call, circuit.reason, remainingMs)
      : undefined;
  }

  /** Makes the call unless its model's circuit is open, and opens or closes that by the outcome. */
  async guard(
    run: Run,
    call: Pending<ModelEffect>,
    makeCall: () => Promise<Outcome<unknown>>,
  ): Promise<Outcome<unknown>> {
    const subject = subjectOf(modelCallOf(run, call.id).request.target);
    const refusal = this.refusal(subject, call);
    if (refusal) return refusal;

    const before = this.open.get(subject);
    const isProbe = before && before.until <= this.core.clock.now() && !this.probing.has(subject);
    const outcome = await (isProbe ? this.probe(subject, before.reason, makeCall) : makeCall());
    const outage = outageIn(outcome);
    if (outage) this.declare(subject, outage.reason, outage.forMs);
    // A call that began before the circuit opened says nothing about now.
    else if (before) this.declare(subject, before.reason, 0);
    return outcome;
  }

  private async probe<T>(subject: string, reason: OutageReason, makeCall: () => Promise<T>): Promise<T> {
    const keepOpen = (): void => {
      if (this.open.has(subject)) this.declare(subject, reason, PROBE_MS);
    };
    this.probing.add(subject);
    keepOpen();
    const stopRenewing = every(this.core.clock, PROBE_MS / RENEWALS_PER_PROBE, keepOpen);
    try {
      return await makeCall();
    } finally {
      stopRenewing();
      this.probing.delete(subject);
    }
  }

  /** With 0, it closes the circuit. */
  private declare(subject: string, reason: OutageReason, forMs: number): void {
    this.set(subject, reason, forMs);
    this.signal(topicOf(reason), encodeCooldown({ subject, forMs }));
  }

  private set(subject: string, reason: OutageReason, forMs: number): void {
    const until = this.core.clock.now() + Math.ceil(forMs * (1 + this.stagger));
    if (forMs === 0) this.open.delete(subject);
    else this.open.set(subject, { reason, until });
  }

  private signal(topic: string, body?: Uint8Array): void {
    this.core.store.dispatch([{ kind: 'signal', topic, body }]).catch(() => undefined);
  }
}

/** It can always be retried, so that no run fails over what another was told. */
export function passedOver({ provider, model }: ModelEffect, reason: OutageReason, forMs: number): Fault {
  const message = `${provider} ${model} was not asked, because it ${WORDS[reason]} a moment ago.`;
  return {
    ok: false,
    error: { code: 'LLM_ERROR', reason, message },
    retry: 'transient',
    ...(reason === 'rate_limited' && { retryAfterMs: forMs }),
  };
}

/** A fault that waiting cannot mend is about its own request, unless the credit is spent. */
function outageIn(outcome: Outcome<unknown>): { reason: OutageReason; forMs: number } | undefined {
  if (outcome.ok) return undefined;
  const reason = outageReasonOf(outcome.error);
  if (!reason || (reason !== 'quota' && outcome.retry !== 'transient')) return undefined;
  const { retryAfterMs = 0 } = outcome;
  return { reason, forMs: Math.min(retryAfterMs || OPEN_MS[reason], LONGEST_MS) };
}
