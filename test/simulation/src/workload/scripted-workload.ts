import type { Toolbox } from '@pawl/connectors';
import type { DefinitionFile } from '@pawl/definitions';
import type { EffectAddress } from '@pawl/kernel';
import type { Provider } from '@pawl/providers';
import type { Evidence } from '../audit/evidence.ts';
import { audit, SCRIPTED_INVARIANTS, type Violation } from '../audit/invariants.ts';
import type { Process } from '../engine/process.ts';
import type { Mesh } from '../mesh/mesh.ts';
import type { Workload } from '../workload.ts';
import type { World } from '../world.ts';
import { Caller } from './caller.ts';
import { Outside } from './outside.ts';
import { pauseAndResume } from './pauser.ts';
import { drawPlan, type Plan } from './plan.ts';
import { Staff } from './staff.ts';

/** Runs of honest callers, each of whose endings can be foretold from its script or its plot. */
export class ScriptedWorkload implements Workload {
  readonly definitions: readonly DefinitionFile[];
  protected readonly plan: Plan;
  private readonly outside: Outside;

  constructor(protected readonly world: World) {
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

  runCallers(mesh: Mesh): Promise<void> {
    return new Caller(this.world, mesh).run(this.plan.threads);
  }

  async runStaff(mesh: Mesh, signal: AbortSignal): Promise<void> {
    const { world, plan } = this;
    await Promise.all([
      new Staff(world, mesh, plan).run(signal),
      world.random.chance(0.4) ? pauseAndResume(world, mesh, signal) : undefined,
    ]);
  }

  audit(evidence: Evidence): Violation[] {
    return audit(SCRIPTED_INVARIANTS, { ...evidence, plan: this.plan });
  }
}
