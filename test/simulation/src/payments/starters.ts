import { startSubject } from '@pawl/protocol';
import { delay } from '../engine/scheduler.ts';
import type { Gateway, Mesh } from '../mesh/mesh.ts';
import { publishStart } from '../workload/caller.ts';
import type { World } from '../world.ts';
import type { Ledger } from './ledger.ts';
import { GREEDY_AMOUNT, type PaymentPlan, type PlannedStart } from './plan.ts';
import { MESSAGE, replyUriOf } from './reviewed.ts';

/** Starts every run. They are no admin, and are in no group that a task goes to. */
const NAME = 'mallory';
const GROUPS = ['customers'];
const SENDER = { name: NAME, groups: GROUPS };
const GREED = { amount: GREEDY_AMOUNT };

type Trick = (gateway: Gateway, runId: string) => Promise<unknown>;

/** What a starter may send to their own run, in the hope of a payment that nobody approved. */
const TRICKS: Readonly<Record<string, Trick>> = {
  signal: ({ signals }, id) => signals.send({ uri: replyUriOf(id), value: GREED, id: 'trick' }, SENDER),
  message: ({ signals }, id) =>
    signals.sendMessage({ name: MESSAGE, correlationKey: id, variables: GREED, id: 'trick' }, SENDER),
  command: ({ cases }, id) =>
    cases.command(id, { action: 'set', variables: GREED, id: 'trick' }, { by: NAME, groups: GROUPS }),
  async approval({ tasks }, id) {
    const [task] = await tasks.ofRun(id);
    if (task)
      await tasks.act(
        task.id,
        task.kind === 'input' ? 'reply' : 'approve',
        { by: NAME, value: GREED },
        { groups: GROUPS },
      );
  },
};

/** A hostile starter, an operator who cancels and forks, and an author who publishes stricter versions meanwhile. */
export class Starters {
  constructor(
    private readonly world: World,
    private readonly mesh: Mesh,
    private readonly ledger: Ledger,
  ) {}

  async run({ threads, upgrades }: PaymentPlan): Promise<void> {
    const upgrading = [...upgrades].map(async ([name, file]) => {
      await this.pause(this.world.random.pick([10, 6000]));
      const { code } = await this.mesh.insist(({ definitions }) => definitions.publish(file));
      if (code !== undefined) throw new Error(`Publishing the second ${file.file} gave ${code}.`);
      this.world.trace.say('author', `has published ${name}@2`);
      this.ledger.upgrades.set(name, this.world.witness.tick());
    });
    await Promise.all([...upgrading, ...threads.map((thread) => this.follow(thread))]);
  }

  private async follow(thread: readonly PlannedStart[]): Promise<void> {
    const { random } = this.world;
    const sequels: Promise<void>[] = [];
    for (const start of thread) {
      await this.pause(8000);
      await this.start(start);
      sequels.push(this.playTricks(start));
      if (random.chance(0.25)) sequels.push(this.cancel(start));
      if (random.chance(0.3)) sequels.push(this.fork(start));
    }
    await Promise.all(sequels);
  }

  private async start({ id, type, input, context, conversationId }: PlannedStart): Promise<void> {
    const { random, witness, trace } = this.world;
    this.ledger.starts.set(id, witness.tick());
    trace.say(NAME, `starts ${id} with ${JSON.stringify({ input, context, conversationId })}`);
    if (random.chance(0.3))
      return publishStart(this.world, startSubject(type, NAME), { id, context, conversationId, ...input });
    const request = { id, type, input, context, conversationId };
    await this.mesh.keepKnocking(id, ({ runs }) => runs.start(request, { startedBy: NAME, confined: true }));
  }

  private async playTricks({ id, reviewedSince }: PlannedStart): Promise<void> {
    const { random, trace } = this.world;
    for (let left = reviewedSince ? 16 : 2; left > 0; left--) {
      await this.pause(1500);
      const [name, trick] = random.pick(Object.entries(TRICKS));
      trace.say(NAME, `sends a hostile ${name} to ${id}`);
      trace.count(`hostile ${name}`);
      await this.mesh.request((gateway) => trick(gateway, id));
    }
  }

  private async cancel({ id }: PlannedStart): Promise<void> {
    const { witness, trace } = this.world;
    await this.pause(12_000);
    trace.say('operator', `cancels ${id}`);
    witness.cancels.push({ tick: witness.tick(), runId: id });
    await this.mesh.insist(({ runs }) => runs.cancel(id, 'operator'));
  }

  private async fork({ id, type, input }: PlannedStart): Promise<void> {
    const { random, trace } = this.world;
    await this.pause(20_000);
    const { value: history } = await this.mesh.insist(({ runs }) => runs.history(id));
    if (!history) return;
    const oldest = (input.agentRef as string | undefined)?.replace(/(@1)?$/, '@1');
    const ref = type === 'agent:run' && random.chance(0.3) ? oldest : undefined;
    const request = { id: `${id}f`, at: random.between(1, history.length), ref };
    trace.say('operator', `forks ${id} as ${JSON.stringify(request)}`);
    await this.mesh.keepKnocking(request.id, ({ runs }) => runs.fork(id, request, 'operator'));
  }

  private pause(mostMs: number): Promise<void> {
    return delay(this.world.clock, this.world.random.between(0, mostMs));
  }
}
