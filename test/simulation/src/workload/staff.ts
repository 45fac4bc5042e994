import type { TaskView } from '@pawl/kernel';
import type { TaskAction } from '@pawl/protocol';
import { BELL } from '@pawl/random-definitions';
import type { ActionSeen } from '../audit/witness.ts';
import { delay } from '../engine/scheduler.ts';
import type { Mesh } from '../mesh/mesh.ts';
import type { World } from '../world.ts';
import type { Plan } from './plan.ts';

const PAGE = { limit: 100 };

/** What a person supplies as the result of a call whose outcome is unknown. */
export const suppliedResult = (comment: string): string => `supplied in ${comment}`;

/** Two approvers who race each other, and an operator. They know only what the lists tell them. */
export class Staff {
  private readonly inHand = new Set<string>();

  constructor(
    private readonly world: World,
    private readonly mesh: Mesh,
    private readonly plan: Plan,
  ) {}

  async run(signal: AbortSignal): Promise<void> {
    const { clock, random } = this.world;
    while (!signal.aborted) {
      await delay(clock, random.between(200, 3000));
      const { value } = await this.mesh.request(({ tasks }) => tasks.list(PAGE));
      for (const task of value?.items ?? []) this.take(task);
      if (random.chance(0.3)) void this.world.background('the bell', this.ring());
      if (this.plan.retriesIncidents && random.chance(0.4)) await this.retryIncidents();
    }
  }

  private take(task: TaskView): void {
    const { random } = this.world;
    for (const by of ['ana', 'bo']) {
      const turn = `${by} ${task.id}`;
      if (this.inHand.has(turn) || random.chance(0.25)) continue;
      this.inHand.add(turn);
      void this.world.background(by, this.work(task, by)).then(() => this.inHand.delete(turn));
    }
  }

  private async work(task: TaskView, by: string): Promise<void> {
    const { clock, random } = this.world;
    await delay(clock, random.between(0, random.pick([20, 20, 4000])));
    if (random.chance(0.25)) {
      await this.act(task, 'claim', by);
      if (random.chance(0.5)) return this.act(task, 'release', by);
    }
    await this.act(task, this.decision(task, by), by);
  }

  private decision(task: TaskView, by: string): TaskAction {
    if (task.kind === 'input') return 'reply';
    if (task.kind !== 'approval')
      return this.world.random.pick(['approve', 'approve', 'reply', 'reject'] as const);
    const { stance } = this.plan.scripts.step(task.call.args.label);
    return stance === 'approved' || (stance === 'contested' && by === 'ana') ? 'approve' : 'reject';
  }

  private async act({ id }: TaskView, action: TaskAction, by: string): Promise<void> {
    const { witness, trace } = this.world;
    const comment = `request ${witness.tick()}`;
    const seen: ActionSeen = { taskId: id, action, by, comment };
    witness.actions.push(seen);
    trace.say(by, `asks to ${action} ${id}`);
    const value = action === 'reply' ? suppliedResult(comment) : undefined;
    const { code } = await this.mesh.request(({ tasks }) => tasks.act(id, action, { by, comment, value }));
    seen.confirmed = code === undefined;
    if (code === 'TASK_CLOSED' || code === 'TASK_CLAIMED') trace.count('approver who came second');
  }

  private ring(): Promise<unknown> {
    const id = `ring${this.world.witness.tick()}`;
    return this.mesh.request(({ signals }) => signals.send({ uri: BELL, id }, { name: 'operator' }));
  }

  private async retryIncidents(): Promise<void> {
    const { value } = await this.mesh.request(({ runs }) => runs.list({ ...PAGE, incident: true }));
    for (const { id } of value?.items ?? [])
      await this.mesh.request(({ runs }) => runs.retry(id, 'operator'));
  }
}
