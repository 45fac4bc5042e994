import { startSubject } from '@pawl/protocol';
import { delay } from '../engine/scheduler.ts';
import type { Mesh } from '../mesh/mesh.ts';
import { publishStart } from '../workload/caller.ts';
import type { Intent, Plan } from '../workload/plan.ts';
import { orderOf } from '../workload/scripts.ts';
import type { World } from '../world.ts';
import type { Admin } from './admin.ts';

const NAME = 'billing';
const MOST_TRIES = 4;

/**
 * Starts and forks runs, and has some erased. A start that is sent again after an erasure rightly begins a new run,
 * so these callers never send one twice: after an outage they take a new id. Any run that comes back is Pawl's doing.
 */
export class Customers {
  constructor(
    private readonly world: World,
    private readonly mesh: Mesh,
    private readonly plan: Plan,
    private readonly admin: Admin,
  ) {}

  async run(): Promise<void> {
    await Promise.all(this.plan.threads.map((thread) => this.follow(thread)));
  }

  private async follow(thread: readonly Intent[]): Promise<void> {
    const { random, clock } = this.world;
    const tenant = random.pick(['tenant0', 'tenant1']);
    const sequels: Promise<void>[] = [];
    for (const intent of thread) {
      await delay(clock, intent.startAfter);
      const runId = await this.start(intent, tenant);
      if (random.chance(0.4)) sequels.push(this.fork(runId));
      if (!random.chance(0.6)) continue;
      const { conversationId } = intent;
      const wider = [{ context: { tenant } }, ...(conversationId ? [{ conversationId }] : [])];
      const subject = random.chance(0.5) ? { runId } : random.pick(wider);
      sequels.push(this.admin.eraseSoon(subject, runId));
    }
    await Promise.all(sequels);
  }

  /** Gives the id that it tried last. */
  private async start(intent: Intent, tenant: string, tries = 1): Promise<string> {
    const { world, mesh, plan } = this;
    const { door, conversationId } = intent;
    const id = `${intent.id}n${tries}`;
    // A transcript knows its runs by their scripts, so no two in a conversation may share one.
    const { type, input } =
      conversationId && tries > 1
        ? orderOf(plan.scripts.draw(id, plan.agents.indexOf(plan.scripts.script(intent.id).agent)))
        : intent.order;
    const common = { id, conversationId, context: { tenant } };
    world.trace.say('caller', `starts ${JSON.stringify(common)} over ${door}`);
    if (door === 'nats') {
      await publishStart(world, startSubject(type, NAME), { ...common, ...input });
      return id;
    }
    const { code } = await mesh.knock(id, ({ runs }) => runs.start({ ...common, type, input }, NAME));
    if (code === undefined || tries === MOST_TRIES) return id;
    await delay(world.clock, world.random.between(100, 4000));
    return this.start(intent, tenant, tries + 1);
  }

  private async fork(source: string): Promise<void> {
    const { clock, random, trace } = this.world;
    await delay(clock, random.between(0, random.pick([500, 5000])));
    const { value: history } = await this.mesh.insist(({ runs }) => runs.history(source));
    if (!history?.length) return;
    const request = { id: `${source}f`, at: random.between(1, history.length) };
    trace.say('caller', `forks ${source} at ${request.at}`);
    await this.mesh.knock(request.id, ({ runs }) => runs.fork(source, request, NAME));
    if (random.chance(0.3)) await this.fork(request.id);
  }
}
