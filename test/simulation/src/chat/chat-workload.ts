import type { Toolbox } from '@pawl/connectors';
import type { DefinitionFile } from '@pawl/definitions';
import type { EffectAddress, TaskView } from '@pawl/kernel';
import type { Provider } from '@pawl/providers';
import type { Evidence } from '../audit/evidence.ts';
import { audit, type Violation } from '../audit/invariants.ts';
import type { Process } from '../engine/process.ts';
import { delay } from '../engine/scheduler.ts';
import type { Mesh } from '../mesh/mesh.ts';
import type { Workload } from '../workload.ts';
import type { World } from '../world.ts';
import { CHAT_INVARIANTS } from './audit.ts';
import { countChatExperiences } from './coverage.ts';
import { Customer, NAME, replyTo } from './customer.ts';
import { Ledger, type Sent } from './ledger.ts';
import { Outside } from './outside.ts';
import { drawChatPlan, type ChatPlan } from './plan.ts';

const APPROVER = 'ana';

/** Customers who write while the agent works, to an agent that asks them questions and has a small window. */
export class ChatWorkload implements Workload {
  readonly definitions: readonly DefinitionFile[];
  private readonly ledger = new Ledger();
  private readonly customers = new Map<string, Customer>();
  private readonly plan: ChatPlan;
  private readonly outside: Outside;

  constructor(private readonly world: World) {
    this.plan = drawChatPlan(world.random);
    this.definitions = this.plan.definitions;
    this.outside = new Outside(this.plan, this.ledger, world);
  }

  provider(process: Process, call: EffectAddress): Provider {
    return this.outside.provider(process, call);
  }

  toolbox(process: Process): Toolbox {
    return this.outside.toolbox(process);
  }

  async runCallers(mesh: Mesh): Promise<void> {
    const { world, ledger, outside, customers } = this;
    for (const chat of this.plan.chats)
      customers.set(chat.id, new Customer(chat, world, mesh, ledger, outside));
    await Promise.all([...customers.values()].map((customer) => customer.run()));
  }

  async runStaff(mesh: Mesh, signal: AbortSignal): Promise<void> {
    const { world } = this;
    const inHand = new Set<string>();
    while (!signal.aborted) {
      await delay(world.clock, world.random.between(200, 2000));
      const { value } = await mesh.request(({ tasks }) => tasks.list({ limit: 100 }, { starter: NAME }));
      for (const task of value?.items.filter(({ id }) => !inHand.has(id)) ?? []) {
        inHand.add(task.id);
        void world.background('a person', this.work(task, mesh)).then(() => inHand.delete(task.id));
      }
    }
  }

  audit(evidence: Evidence): Violation[] {
    const books = { ...evidence, plan: this.plan, ledger: this.ledger };
    countChatExperiences(books);
    return audit(CHAT_INVARIANTS, books);
  }

  private async work(task: TaskView, mesh: Mesh): Promise<void> {
    const { world, ledger } = this;
    const origin = ledger.originOf(task.runId);
    if (origin && this.plan.isPatient && (await this.isMessageDue(origin, task, mesh))) return;
    if (task.kind === 'input') {
      const customer = origin && this.customers.get(origin.chatId);
      return customer ? customer.answer(task) : replyTo(task, world, mesh, ledger);
    }
    const action = task.kind === 'approval' && world.random.chance(0.3) ? 'reject' : 'approve';
    const ref = task.call.args.ref as string;
    if (action === 'approve' && !ledger.approvals.has(ref)) ledger.approvals.set(ref, world.witness.tick());
    world.trace.say(APPROVER, `asks to ${action} ${task.id}`);
    await mesh.request(({ tasks }) => tasks.act(task.id, action, { by: APPROVER }));
  }

  /** Whether a message waits that the task's run has yet to take, or to be interrupted by. */
  private async isMessageDue(origin: Sent, { kind }: TaskView, mesh: Mesh): Promise<boolean> {
    // An interrupted run waits to hear what became of its call.
    if (kind === 'unknown-outcome') return false;
    const due = this.ledger
      .sentIn(origin.chatId)
      .filter(({ number, isAccepted, ending }) => number > origin.number && isAccepted && !ending)
      .filter(({ whenBusy }) => kind === 'input' || whenBusy !== 'queue');
    if (due.length === 0) return false;
    const { value: history = [] } = await mesh.request(({ runs }) => runs.history(origin.id));
    const taken = history.filter(({ type }) => /^message\.(joined|replied|skipped)$/.test(type));
    return due.some(({ id }) => !taken.some(({ data }) => data.runId === id));
  }
}
