import { Witness } from './audit/witness.ts';
import { drawClimate, Faults } from './engine/faults.ts';
import { Random } from './engine/random.ts';
import { Scheduler } from './engine/scheduler.ts';
import { Trace } from './engine/trace.ts';
import { IndexStore } from './store/index-store.ts';
import { Store } from './store/store.ts';

/** The clock, the servers and the faults of one simulation, and its witness. */
export class World {
  readonly clock = new Scheduler();
  readonly witness = new Witness();
  readonly index = new IndexStore();
  readonly random: Random;
  readonly trace: Trace;
  readonly faults: Faults;
  readonly store: Store;

  constructor(seed: number, print?: (line: string) => void) {
    this.random = new Random(seed);
    this.trace = new Trace(this.clock, print);
    this.faults = new Faults(drawClimate(this.random), this.random, this.clock, this.trace);
    this.store = new Store(this.faults, this.witness);
  }

  /** Runs work beside everything else. Nothing is meant to escape from it. */
  background(who: string, work: Promise<unknown>): Promise<unknown> {
    return work.catch((error: unknown) => this.witness.surprises.push(`${who} threw ${String(error)}`));
  }
}
