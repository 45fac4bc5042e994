import type { Evidence } from '../audit/evidence.ts';
import { audit, RUN_INVARIANTS, type Violation } from '../audit/invariants.ts';
import type { Mesh } from '../mesh/mesh.ts';
import { ScriptedWorkload } from '../workload/scripted-workload.ts';
import { Staff } from '../workload/staff.ts';
import { Admin } from './admin.ts';
import { ERASURE_INVARIANTS } from './audit.ts';
import { Customers } from './customers.ts';

/** Scripted runs and their forks, some of which an admin erases while they go on or once they have ended. */
export class ErasureWorkload extends ScriptedWorkload {
  readonly deletesRuns = true;
  private allFinished = false;

  override async runCallers(mesh: Mesh): Promise<void> {
    // Only a timer service that has this section erases.
    mesh.redeploy({ streams: {} });
    const admin = new Admin(this.world, mesh);
    await new Customers(this.world, mesh, this.plan, admin).run();
    await admin.awaitErasures();
    this.allFinished = true;
  }

  override runStaff(mesh: Mesh, signal: AbortSignal): Promise<void> {
    return new Staff(this.world, mesh, this.plan).run(signal);
  }

  override audit(evidence: Evidence): Violation[] {
    const { plan, allFinished } = this;
    return audit({ ...ERASURE_INVARIANTS, ...RUN_INVARIANTS }, { ...evidence, plan, allFinished });
  }
}
