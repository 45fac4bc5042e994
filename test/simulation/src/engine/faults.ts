import type { Clock } from '@pawl/ports';
import type { Random } from './random.ts';
import type { Trace } from './trace.ts';

/** What can befall one operation. `before` and `after` say whether it has taken effect. */
const MISHAPS = [
  'crash before',
  'crash after',
  'pause before',
  'pause after',
  'failure before',
  'failure after',
  /** It reports failure, and takes effect long afterwards. */
  'straggling',
  'slow',
] as const;
export type Mishap = (typeof MISHAPS)[number];

/** What the broker itself can get wrong. */
const SLIPS = ['duplicated delivery', 'reordered delivery', 'lost signal'] as const;
export type Slip = (typeof SLIPS)[number];

/** How prone to faults each operation is. The rare steps that change something count for more than polling. */
const PRONENESS = {
  receive: 0.7,
  read: 0.5,
  append: 3,
  dispatch: 1,
  answer: 4,
  acknowledge: 1,
  release: 1,
  extend: 0.5,
  'look up': 0.5,
  follow: 0.1,
  watch: 0.5,
  blob: 1,
  index: 0.2,
  'dead letter': 1,
  sweep: 1,
  maintain: 0.5,
} as const;
export type Operation = keyof typeof PRONENESS;

/** How rough one simulation is. */
export interface Climate {
  readonly leaseMs: number;
  /** The longest that a message ordinarily travels. */
  readonly latencyMs: number;
  readonly mishaps: readonly Mishap[];
  readonly mishapRate: number;
  readonly slips: readonly Slip[];
  /** How often a stream is lost just as it has taken a job. */
  readonly lossRate: number;
}

const SLIP_RATE = 0.08;
/** A fault in a process that has woken from a pause is the rare pair that is most worth trying. */
const AFTER_A_PAUSE = 3;

/** Each seed leaves some kinds of fault out, since one kind can hide what another would show. */
export function drawClimate(random: Random): Climate {
  return {
    leaseMs: random.pick([2000, 4000, 9000]),
    latencyMs: random.pick([2, 10, 60]),
    mishaps: MISHAPS.filter(() => random.chance(0.6)),
    mishapRate: random.pick([0.005, 0.02, 0.04, 0.07]),
    slips: SLIPS.filter(() => random.chance(0.6)),
    // A recovery sends everything again, which would hide any other lost message, so few seeds have many.
    lossRate: random.chance(0.1) ? 0.06 : 0,
  };
}

/** Decides every delay and every fault. */
export class Faults {
  /** Whether faults happen. Delays always do. */
  active = false;
  /** When the last pause, outage or straggler that has begun will be over. */
  horizon = 0;

  constructor(
    readonly climate: Climate,
    readonly random: Random,
    readonly clock: Clock,
    readonly trace: Trace,
  ) {}

  latency(): number {
    return this.random.between(1, this.climate.latencyMs);
  }

  /** The length of a fault that begins now: by default, long enough for leases to lapse. */
  spell(ms = this.random.between(this.climate.leaseMs + 100, 3 * this.climate.leaseMs)): number {
    this.horizon = Math.max(this.horizon, this.clock.now() + ms);
    return ms;
  }

  mishap(operation: Operation, hasFrozen: boolean): Mishap | undefined {
    const { mishaps, mishapRate } = this.climate;
    if (!this.active || mishaps.length === 0) return undefined;
    if (!this.random.chance(mishapRate * PRONENESS[operation] * (hasFrozen ? AFTER_A_PAUSE : 1)))
      return undefined;
    const mishap = this.random.pick(mishaps);
    this.trace.count(`${mishap} ${operation}`);
    return mishap;
  }

  slips(slip: Slip): boolean {
    const strikes = this.active && this.climate.slips.includes(slip) && this.random.chance(SLIP_RATE);
    if (strikes) this.note(slip);
    return strikes;
  }

  losesStream(): boolean {
    return this.active && this.random.chance(this.climate.lossRate);
  }

  note(fault: string, detail = ''): void {
    this.trace.count(fault);
    this.trace.say('FAULT', `${fault} ${detail}`);
  }
}
