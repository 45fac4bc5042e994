import { setImmediate } from 'node:timers/promises';
import { parseCase, parseProcesses } from '@pawl/definitions';
import { Chronicle } from './audit/chronicle.ts';
import { countExperiences } from './audit/coverage.ts';
import type { Evidence } from './audit/evidence.ts';
import { remnants, RETENTION_MS } from './audit/expiry.ts';
import { AFTER_EXPIRY, audit, INVARIANTS, type Violation } from './audit/invariants.ts';
import { isUnlisted } from './audit/remains.ts';
import { ChatWorkload } from './chat/chat-workload.ts';
import { EPOCH } from './engine/scheduler.ts';
import { withoutRandomNames } from './engine/trace.ts';
import { ErasureWorkload } from './erasure/erasure-workload.ts';
import { Mesh, type Tamper } from './mesh/mesh.ts';
import { beginStorm } from './mesh/storm.ts';
import { PaymentWorkload } from './payments/payment-workload.ts';
import { ScheduledWorkload } from './schedules/scheduled-workload.ts';
import type { Workload } from './workload.ts';
import { ScriptedWorkload } from './workload/scripted-workload.ts';
import { World } from './world.ts';

export interface Result {
  readonly seed: number;
  readonly violations: readonly Violation[];
  /** How often each kind of fault, ending and other experience came about. */
  readonly reached: Readonly<Record<string, number>>;
  readonly steps: number;
  readonly virtualMs: number;
}

export interface Options {
  /** Gets each line of the trace. */
  readonly print?: (line: string) => void;
  readonly tamper?: Tamper;
}

/** Several times what the slowest backoff and the busiest seed need. */
const PATIENCE_MS = 30 * 60_000;
const MOST_STEPS = 500_000;
const GLANCE_MS = 1000;
const DAY_MS = 86_400_000;
/** Waiting for expiry takes more steps than the workload, so only this share of the seeds does it. */
const EXPIRING = 0.2;
/** The seeds that are multiples of this have the workload of gated payments. */
export const PAYMENTS_EVERY = 3;
/** Of the other seeds, the multiples of this have the workload of schedules. */
export const SCHEDULES_EVERY = 10;
/** Of those that are left, the multiples of this have the workload of erasures. */
export const ERASURES_EVERY = 7;
/** And of those that are left then, the multiples of this have the workload of chats. */
const CHATS_EVERY = 4;

export const WORKLOADS = {
  payments: PaymentWorkload,
  schedules: ScheduledWorkload,
  erasures: ErasureWorkload,
  chats: ChatWorkload,
  scripted: ScriptedWorkload,
};
export type WorkloadName = keyof typeof WORKLOADS;

/** Runs one seed: a workload in a storm of faults, then calm until all is at rest, then the audit. */
export async function simulate(seed: number, options: Options = {}): Promise<Result> {
  // The readers' modules take real time to load, which a simulation does not let pass.
  await Promise.all([parseProcesses(''), parseCase('')]);
  const world = new World(seed, options.print);
  const simulation = new Simulation(world, new WORKLOADS[workloadOf(seed)](world), options.tamper);
  const violations = (await simulation.run()).map((each) => ({
    ...each,
    detail: withoutRandomNames(each.detail),
  }));
  // A simulation never lets the event loop turn, and the host has its own work to do.
  await setImmediate();
  const { trace, clock } = world;
  return { seed, violations, reached: trace.reached, steps: clock.steps, virtualMs: clock.now() - EPOCH };
}

/** The first `count` seeds from `first` on, of one workload or of all. */
export function seedsFrom(first: number, count: number, workload?: WorkloadName): number[] {
  const seeds: number[] = [];
  for (let seed = first; seeds.length < count; seed++)
    if (workload === undefined || workloadOf(seed) === workload) seeds.push(seed);
  return seeds;
}

function workloadOf(seed: number): WorkloadName {
  if (seed % PAYMENTS_EVERY === 0) return 'payments';
  if (seed % SCHEDULES_EVERY === 0) return 'schedules';
  if (seed % ERASURES_EVERY === 0) return 'erasures';
  return seed % CHATS_EVERY === 0 ? 'chats' : 'scripted';
}

class Simulation {
  private readonly mesh: Mesh;
  private readonly chronicle: Chronicle;
  private readonly evidence: Evidence;

  constructor(
    private readonly world: World,
    private readonly workload: Workload,
    tamper: Tamper | undefined,
  ) {
    const { witness, store, index, trace } = world;
    this.mesh = new Mesh(world, workload, tamper);
    this.chronicle = new Chronicle(world);
    this.evidence = { witness, store, index, trace, chronicle: this.chronicle };
  }

  async run(): Promise<Violation[]> {
    await this.settle(this.publish(), () => this.isAtRest());
    const violations = await this.work();
    if (this.workload.deletesRuns) return violations;
    return violations.length === 0 && this.world.random.chance(EXPIRING) ? this.expire() : violations;
  }

  private async work(): Promise<Violation[]> {
    const { world, workload, mesh, evidence } = this;
    const shift = new AbortController();
    void world.background('the staff', workload.runStaff(mesh, shift.signal));
    beginStorm(world, mesh);
    const rested = await this.settle(workload.runCallers(mesh), () => this.isAtRest());
    shift.abort();

    const violations = [...workload.audit(evidence), ...audit(INVARIANTS, evidence)];
    countExperiences(evidence);
    // The audit has judged the timers that are left. Those that are not far off must fire to no effect.
    const isFarOff = (dueAt: number): boolean => dueAt > world.clock.now() + PATIENCE_MS;
    const isSilent = (): boolean => this.isAtRest() && [...world.store.timers.armed.values()].every(isFarOff);
    const ended = rested && (await this.settle(Promise.resolve(), isSilent));
    if (!ended) violations.push({ invariant: 'all comes to rest', detail: this.unrest() });
    return violations;
  }

  /** The retention is set only now, since a start that is repeated after its run expired rightly begins another. */
  private async expire(): Promise<Violation[]> {
    const { world, mesh, evidence } = this;
    world.trace.count('expiry');
    mesh.redeploy({ streams: { retentionDays: RETENTION_MS / DAY_MS } });
    beginStorm(world, mesh);
    await this.settle(Promise.resolve(), () => remnants(evidence).length === 0);
    return audit(AFTER_EXPIRY, evidence);
  }

  private async publish(): Promise<void> {
    for (const definition of this.workload.definitions) {
      const { code } = await this.mesh.insist(({ definitions }) => definitions.publish(definition));
      if (code !== undefined) throw new Error(`Publishing ${definition.file} gave ${code}.`);
    }
  }

  /** Lets time pass until the work is done, the faults are over and the condition holds. False if that never happens. */
  private async settle(work: Promise<void>, condition: () => boolean): Promise<boolean> {
    const { clock, faults } = this.world;
    const progress = { done: false };
    void this.world.background('a caller', work).then(() => (progress.done = true));
    const began = clock.now();
    while (clock.now() < Math.max(began, faults.horizon) + PATIENCE_MS && clock.steps < MOST_STEPS) {
      await clock.run(GLANCE_MS, MOST_STEPS);
      await this.chronicle.catchUp();
      if (progress.done && clock.now() > faults.horizon + GLANCE_MS && condition()) return true;
    }
    return false;
  }

  private isAtRest(): boolean {
    const { store, index, clock, witness } = this.world;
    return (
      store.jobs().length === 0 &&
      [...store.timers.armed.values()].every((dueAt) => dueAt > clock.now()) &&
      this.chronicle.all.every(
        ({ id, run }) =>
          run.end && (index.listings.get(id)?.run.endedAt ?? (isUnlisted(run) || witness.hasExpired(id))),
      )
    );
  }

  private unrest(): string {
    const { store, clock } = this.world;
    const waiting = this.chronicle.all.flatMap(({ id, run }) =>
      run.pending.map((effect) => `${id}.${effect.id}`),
    );
    const left = [...waiting, ...store.jobs(), ...store.timers.armed.keys()];
    return `After ${clock.steps} steps, these are not over: ${left.join(', ') || 'a request, or the index'}.`;
  }
}
