import type { Toolbox } from '@pawl/connectors';
import type { DefinitionFile } from '@pawl/definitions';
import type { EffectAddress } from '@pawl/kernel';
import type { Provider } from '@pawl/providers';
import { audit, type Violation } from '../audit/invariants.ts';
import type { Process } from '../engine/process.ts';
import type { Mesh } from '../mesh/mesh.ts';
import type { Workload } from '../workload.ts';
import type { World } from '../world.ts';
import { Approvers } from './approvers.ts';
import { PAYMENT_INVARIANTS } from './audit.ts';
import { Ledger } from './ledger.ts';
import { Outside } from './outside.ts';
import { drawPaymentPlan, type PaymentPlan } from './plan.ts';
import { Starters } from './starters.ts';

/** Payments behind gates, which a hostile starter tries to get round. A run may end in any way that the ledger bears out. */
export class PaymentWorkload implements Workload {
  readonly definitions: readonly DefinitionFile[];
  private readonly ledger = new Ledger();
  private readonly plan: PaymentPlan;
  private readonly outside: Outside;

  constructor(private readonly world: World) {
    this.plan = drawPaymentPlan(world.random);
    this.definitions = this.plan.definitions;
    this.outside = new Outside(this.plan.scripts, this.ledger, world);
  }

  provider(process: Process, call: EffectAddress): Provider {
    return this.outside.provider(process, call);
  }

  toolbox(process: Process): Toolbox {
    return this.outside.toolbox(process);
  }

  runCallers(mesh: Mesh): Promise<void> {
    return new Starters(this.world, mesh, this.ledger).run(this.plan);
  }

  runStaff(mesh: Mesh, signal: AbortSignal): Promise<void> {
    return new Approvers(this.world, mesh, this.ledger).run(signal);
  }

  audit(): Violation[] {
    return audit(PAYMENT_INVARIANTS, { plan: this.plan, ledger: this.ledger, trace: this.world.trace });
  }
}
