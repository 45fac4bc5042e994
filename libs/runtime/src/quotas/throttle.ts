import { randomUUID } from 'node:crypto';
import {
  effectKey,
  findPending,
  isQueued,
  messageOf,
  nextModelOf,
  queueOf,
  type Fault,
  type ModelEffect,
  type Outcome,
  type Pending,
  type Run,
} from '@pawl/kernel';
import { every, type QueueName } from '@pawl/ports';
import { flowOf, type CallJob } from '@pawl/protocol';
import type { Core } from '../core.ts';
import { Postponed } from '../jobs/postponed.ts';
import { passedOver, type CircuitBreaker } from './circuit-breaker.ts';
import { cooldownAskedBy, Cooldowns, subjectOf } from './cooldowns.ts';
import { FleetMeters } from './fleet-meters.ts';
import { Line, type Place } from './line.ts';
import { limitsOn, queueOfQuota, type Demand, type Limit, type Quota } from './quota.ts';
import { Reservation } from './reservation.ts';

export type ThrottleCore = Pick<
  Core,
  'broker' | 'runs' | 'clock' | 'log' | 'settings' | 'meters' | 'metrics'
>;

/** Describes the calls of the worker that a throttle limits. */
export interface Throttled {
  readonly queues: readonly QueueName[];
  /** Only a model call has one. */
  demandOf?(call: CallJob, run: Run): Demand;
  readonly breaker?: CircuitBreaker;
}

/** Permission to make one call. */
export interface QuotaGrant {
  /** Set if the call is not to be made, but to go on to its next model with this fault. */
  readonly refusal?: Fault;
  /** To be called when the call begins, and again as it goes out. */
  markSent(): void;
  /** To be called however the call ends. */
  end(outcome: Outcome<unknown> | undefined): void;
}

interface WaitingCall extends Place {
  readonly key: string;
  readonly attempt: number;
  readonly queue: string;
  /** The model and account, or else the queue. */
  readonly subject: string;
  /** Names its line: its subject and, if that has quotas of its own, its tenant. */
  readonly line: string;
  readonly limits: readonly Limit[];
  readonly tokens: number;
  /** A call in an incident is on a slow backoff of its own, or an operator wants it tried now. */
  readonly ignoresCooldown: boolean;
  /** Set if it has a model to go on to. */
  readonly withFallback?: Pending<ModelEffect>;
  waitingSince?: number;
}

const RENEWALS_PER_LEASE = 3;
const metersOf = (limits: readonly Limit[]): string[] => limits.map(({ meter }) => meter);
/** Its signals name the meters that have more room, with spaces between them. */
const roomTopic = (queue: string): string => `quota.room.${queue}`;

/** Holds one worker's calls to the fleet's quotas, and to the cooldowns that providers ask for. */
export class Throttle {
  /** Tells this worker's tickets from others' in the shared meters. */
  private readonly id = randomUUID();
  private readonly quotas: readonly Quota[];
  private readonly meters: FleetMeters;
  private readonly cooldowns: Cooldowns;
  private readonly lines = new Map<string, Line>();
  private readonly waiting = new Map<string, WaitingCall>();
  /** The calls that are asking for their turn at this moment. */
  private readonly admitting = new Set<{ readonly key: string; removed: boolean }>();
  /** Counts the notices that room has come free. A call that was refused while one arrived asks again at once. */
  private roomNotices = 0;

  constructor(
    private readonly core: ThrottleCore,
    private readonly calls: Throttled,
  ) {
    const served: readonly string[] = calls.queues;
    this.quotas = core.settings.quotas?.filter((quota) => served.includes(queueOfQuota(quota))) ?? [];
    this.meters = new FleetMeters(core);
    this.cooldowns = new Cooldowns(core, () => this.noticeRoom());
  }

  /** While no quota or cooldown is in force, a call can go ahead without `admit`. */
  get isIdle(): boolean {
    return this.quotas.length === 0 && this.waiting.size === 0 && !this.cooldowns.any;
  }

  /** How many calls wait, by queue. */
  counts(): Record<string, number> {
    const counts: Record<string, number> = {};
    for (const { queue, length } of this.lines.values()) counts[queue] = (counts[queue] ?? 0) + length;
    return counts;
  }

  /** Listens to the other workers' signals until the returned function is called. */
  listen(): () => void {
    const { broker } = this.core;
    const stops = [...new Set(this.quotas.map(queueOfQuota))].map((queue) =>
      broker.listen(roomTopic(queue), (body) => this.noticeRoom(Buffer.from(body).toString().split(' '))),
    );
    if (this.quotas.length > 0) stops.push(this.meters.listen());
    if (this.calls.demandOf) stops.push(this.cooldowns.listen());
    return () => stops.forEach((stop) => stop());
  }

  /** Gives a grant, or nothing for a call that needs none. Throws `Postponed` if it is not the call's turn. */
  async admit(call: CallJob): Promise<QuotaGrant | undefined> {
    const admission = { key: effectKey(call.runId, call.effectId), removed: false };
    this.admitting.add(admission);
    try {
      return await this.reserveOrPostpone(call);
    } finally {
      this.admitting.delete(admission);
      // The call may have joined a line after `removeWaiter` looked for it, so it is removed again.
      if (admission.removed) this.removeWaiter(admission.key);
    }
  }

  private async reserveOrPostpone(call: CallJob): Promise<QuotaGrant | undefined> {
    const known = this.waiting.get(effectKey(call.runId, call.effectId));
    const waiter = known?.attempt === call.attempt ? known : await this.waiterFor(call);
    if (!waiter) return undefined;
    const refusal = this.refusalOf(waiter);
    if (refusal) {
      this.leave(waiter);
      return { refusal, markSent: () => undefined, end: () => undefined };
    }
    const { clock, settings } = this.core;
    const reservation = new Reservation(clock, waiter.limits, waiter.tokens, settings.leaseSeconds * 1000);

    if (await this.reserveOrJoinLine(waiter, reservation)) {
      this.lines.get(waiter.line)?.serve(waiter);
      this.leave(waiter);
      return this.grantFor(waiter, reservation);
    }
    throw new Postponed({
      over: async (signal) => this.lines.get(waiter.line)?.sleep(waiter, signal),
      leave: () => this.leave(waiter),
    });
  }

  /** Has every worker leave the model alone if the provider answered 429, whether or not the call had a grant. */
  coolDownIfRateLimited(call: CallJob, run: Run, outcome: Outcome<unknown>): void {
    const forMs = cooldownAskedBy(outcome);
    const target = forMs > 0 ? this.calls.demandOf?.(call, run).target : undefined;
    if (target) this.cooldowns.declare(subjectOf(target), forMs);
  }

  /** Takes a call out of its line, because its run no longer waits for it. */
  removeWaiter(key: string): void {
    for (const admission of this.admitting) if (admission.key === key) admission.removed = true;
    const waiter = this.waiting.get(key);
    if (waiter) this.leave(waiter);
  }

  private async waiterFor(call: CallJob): Promise<WaitingCall | undefined> {
    const run = await this.core.runs.load(call.runId);
    const effect = run && findPending(run, call.effectId);
    if (effect?.attempt !== call.attempt || !run || !isQueued(effect)) return undefined;
    const queue = queueOf(effect);
    const demand = this.calls.demandOf?.(call, run);
    const flow = flowOf(run, this.core.settings.tenantKey);
    const limits = limitsOn(this.quotas, queue, demand?.target.model, flow.tenant);
    const subject = demand ? subjectOf(demand.target) : queue;
    const countsTokens = limits.some(({ measure }) => measure === 'tokensPerMinute');
    const key = effectKey(call.runId, call.effectId);
    const tokens = demand && countsTokens ? await demand.tokens() : 0;
    const earlier = this.waiting.get(key);
    if (earlier) this.leave(earlier);
    return {
      ...flow,
      key,
      attempt: call.attempt,
      since: effect.requestedAt,
      queue,
      subject,
      line: limits.find(({ perTenant }) => perTenant)?.meter.concat(subject) ?? subject,
      limits,
      tokens,
      ignoresCooldown: effect.incident !== undefined,
      withFallback: effect.kind === 'model' && nextModelOf(effect) ? effect : undefined,
    };
  }

  /** A call with a fallback does not queue for a model that is out or cooling down. */
  private refusalOf({ subject, withFallback: call }: WaitingCall): Fault | undefined {
    if (!call) return undefined;
    const cooldownMs = this.cooldowns.remainingMs(subject);
    return cooldownMs > 0
      ? passedOver(call, 'rate_limited', cooldownMs)
      : this.calls.breaker?.refusal(subject, call);
  }

  /** Makes the reservation, or else puts the call in its line. */
  private async reserveOrJoinLine(waiter: WaitingCall, reservation: Reservation): Promise<boolean> {
    const { queue, subject, limits, ignoresCooldown } = waiter;
    if (ignoresCooldown && limits.length === 0) return true;
    const { roomNotices } = this;
    const cooldownMs = this.cooldowns.remainingMs(subject);
    const before = this.lines.get(waiter.line);
    const asks = (before?.isNext(waiter) ?? true) || (ignoresCooldown && cooldownMs > 0);
    let waitMs = ignoresCooldown ? 0 : cooldownMs;
    if (asks && waitMs === 0 && limits.length > 0) {
      // A line that has just been served goes behind the other lines of the fleet, however old its calls are.
      const ticket = { id: this.id + waiter.line, since: Math.max(waiter.since, before?.servedAt ?? 0) };
      waitMs = await this.meters.take(queue, ticket, reservation.whileRunning());
    }
    if (asks && waitMs === 0) return true;

    const line = this.lines.get(waiter.line) ?? new Line(queue, this.core.clock, metersOf(limits));
    this.lines.set(waiter.line, line);
    line.join(waiter);
    this.waiting.set(waiter.key, waiter);
    waiter.waitingSince ??= this.core.clock.now();
    if (asks) line.askIn(this.roomNotices === roomNotices ? waitMs : 0);
    return false;
  }

  private leave(waiter: WaitingCall): void {
    const { key, queue, waitingSince } = waiter;
    if (waitingSince === undefined) return;
    waiter.waitingSince = undefined;
    this.core.metrics.quotaWait.of(queue).add(Math.max(0, this.core.clock.now() - waitingSince) / 1000);
    if (this.waiting.get(key) === waiter) this.waiting.delete(key);
    const line = this.lines.get(waiter.line);
    line?.leave(waiter);
    if (line?.length === 0) this.lines.delete(waiter.line);
  }

  /** Has the lines that wait for these meters, or all lines, ask again. */
  private noticeRoom(meters?: readonly string[]): void {
    this.roomNotices++;
    for (const line of this.lines.values())
      if (meters?.some((meter) => line.meters.includes(meter)) ?? true) line.askIn(0);
  }

  private grantFor({ queue, subject, limits }: WaitingCall, reservation: Reservation): QuotaGrant {
    const { broker, clock, settings } = this.core;
    const duringCooldown = this.cooldowns.remainingMs(subject) > 0;
    const renew = (): void => void this.logFailure(this.meters.amend(reservation.whileRunning()));
    const stopRenewing =
      limits.length > 0
        ? every(clock, (settings.leaseSeconds * 1000) / RENEWALS_PER_LEASE, renew)
        : undefined;
    const settle = async (outcome: Outcome<unknown> | undefined): Promise<void> => {
      if (await this.meters.amend(reservation.afterwards(outcome)))
        await broker.dispatch([
          { kind: 'signal', topic: roomTopic(queue), body: Buffer.from(metersOf(limits).join(' ')) },
        ]);
    };
    return {
      markSent: () => reservation.markSent(),
      end: (outcome) => {
        stopRenewing?.();
        if (duringCooldown && outcome?.ok) this.cooldowns.declare(subject, 0);
        if (limits.length > 0) void this.logFailure(settle(outcome));
      },
    };
  }

  /** Charges lapse and lines ask again by themselves, so no call fails over its bookkeeping. */
  private async logFailure(step: Promise<unknown>): Promise<void> {
    await step.catch((error: unknown) =>
      this.core.log.warn({ error: messageOf(error) }, 'Cannot keep count of a quota.'),
    );
  }
}
