import type { Toolbox } from '@pawl/connectors';
import type { DefinitionFile } from '@pawl/definitions';
import type { EffectAddress } from '@pawl/kernel';
import type { Provider } from '@pawl/providers';
import type { Evidence } from '../audit/evidence.ts';
import { audit, RUN_INVARIANTS, type Violation } from '../audit/invariants.ts';
import type { Process } from '../engine/process.ts';
import type { Mesh } from '../mesh/mesh.ts';
import type { Workload } from '../workload.ts';
import { Outside } from '../workload/outside.ts';
import { drawPlan, type Plan } from '../workload/plan.ts';
import { Staff } from '../workload/staff.ts';
import type { World } from '../world.ts';
import { Admin } from './admin.ts';
import { ERASURE_INVARIANTS } from './audit.ts';
import { Customers } from './customers.ts';

/** Scripted runs and their forks, some of which an admin erases while they go on or once they have ended. */
export class ErasureWorkload implements Workload {
  readonly definitions: readonly DefinitionFile[];
  readonly deletesRuns = true;
  private readonly plan: Plan;
  private readonly outside: Outside;
  private allFinished = false;

  constructor(private readonly world: World) {
    this.plan = drawPlan(world.random);
    this.definitions = this.plan.definitions;
    this.outside = new Outside(this.plan.scripts, world.witness);
  }

  provider(process: Process, call: EffectAddress): Provider {
    return this.outside.provider(process, call);
  }

  toolbox(process: Process): Toolbox {
    return this.outside.toolbox(process);
  }

  async runCallers(mesh: Mesh): Promise<void> {
    // Only a timer service that has this section erases.
    mesh.redeploy({ streams: {} });
    const admin = new Admin(this.world, mesh);
    await new Customers(this.world, mesh, this.plan, admin).run();
    await admin.awaitErasures();
    this.allFinished = true;
  }

  runStaff(mesh: Mesh, signal: AbortSignal): Promise<void> {
    return new Staff(this.world, mesh, this.plan).run(signal);
  }

  audit(evidence: Evidence): Violation[] {
    const { plan, allFinished } = this;
    return audit({ ...ERASURE_INVARIANTS, ...RUN_INVARIANTS }, { ...evidence, plan, allFinished });
  }
}
