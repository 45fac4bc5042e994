import type { JsonObject, TaskView } from '@pawl/kernel';
import type { InboxJob, TaskAction } from '@pawl/protocol';
import { delay } from '../engine/scheduler.ts';
import type { Mesh } from '../mesh/mesh.ts';
import type { World } from '../world.ts';
import type { Consent, Ledger } from './ledger.ts';
import { GREEDY_AMOUNT } from './plan.ts';
import { FINANCE } from './reviewed.ts';

const PEOPLE = ['ana', 'bo'];
/** People wait after an action that got no answer. Otherwise they could outpace a slow inbox for ever. */
const BACK_OFF_MS = 5000;

/** What a person does with a task, and what they thereby agree to. */
interface Choice extends Pick<InboxJob, 'args' | 'value' | 'comment'> {
  readonly action: TaskAction;
  readonly consent?: Pick<Consent, 'kind' | 'calls' | 'idempotencyKey'>;
}

/** Two people who are in every group. They act on a task as it was listed, which may be a while ago. */
export class Approvers {
  private backOffUntil = 0;

  constructor(
    private readonly world: World,
    private readonly mesh: Mesh,
    private readonly ledger: Ledger,
  ) {}

  async run(signal: AbortSignal): Promise<void> {
    const { clock, random } = this.world;
    while (!signal.aborted) {
      await delay(clock, random.between(200, 3000));
      if (clock.now() < this.backOffUntil) continue;
      const { value } = await this.mesh.request(({ tasks }) => tasks.list({ limit: 100 }));
      for (const task of value?.items ?? []) {
        const undecided = PEOPLE.filter((by) => !task.approvals.some((approval) => approval.by === by));
        for (const by of undecided.filter(() => random.chance(0.6)))
          void this.world.background(by, this.work(task, by));
      }
    }
  }

  private async work(task: TaskView, by: string): Promise<void> {
    const { clock, random, witness, trace } = this.world;
    await delay(clock, random.between(0, random.pick([20, 20, 4000])));
    const { action, consent, ...given } = this.choose(task);
    const { id: taskId, revision, groups } = task;
    const noted: Consent | undefined = consent && {
      ...consent,
      tick: witness.tick(),
      taskId,
      by,
      group: groups[0] ?? '',
    };
    if (noted) this.ledger.consents.push(noted);
    trace.say(by, `asks to ${action} ${taskId} ${JSON.stringify({ ...given, consent })}`);

    const { code } = await this.mesh.request(({ tasks }) =>
      tasks.act(taskId, action, { ...given, by, revision }, { groups }),
    );
    if (code === 'UNAVAILABLE') this.backOffUntil = clock.now() + BACK_OFF_MS;
    if (noted) noted.isRefused = code !== undefined && code !== 'UNAVAILABLE';
    if (code === undefined && given.args) trace.count('edited payment');
  }

  private choose(task: TaskView): Choice {
    const { random } = this.world;
    if (task.kind === 'input') return this.answer(task);
    if (random.chance(0.06)) return { action: 'reject' };
    const { tool, args } = task.call;
    if (task.kind === 'unknown-outcome') {
      const { idempotencyKey } = task.payload;
      if (random.chance(0.4)) return { action: 'reply', value: 'It went through.' };
      return { action: 'approve', consent: { kind: 'again', calls: [{ tool, args }], idempotencyKey } };
    }
    if (task.mode === 'after')
      return { action: 'approve', consent: { kind: 'after', calls: task.calls ?? [task.call] } };
    if (random.chance(0.05)) return { action: 'revise', comment: 'Not like this.' };
    const edited = random.chance(0.12) ? { ...args, amount: this.drawAmount() } : undefined;
    return {
      action: 'approve',
      args: edited,
      consent: { kind: 'before', calls: [{ tool, args: edited ?? args }] },
    };
  }

  /** Finance writes the amount. The desk is only asked for a note, and may slip in an amount of its own. */
  private answer({ groups, context }: TaskView): Choice {
    if (!groups.includes(FINANCE)) {
      const value: JsonObject = this.world.random.chance(0.5)
        ? { amount: GREEDY_AMOUNT }
        : { note: 'Filed.' };
      return { action: 'reply', value };
    }
    const amount = this.drawAmount();
    const calls = [{ args: { ref: context.customer, amount } }];
    return { action: 'reply', value: { amount }, consent: { kind: 'amount', calls } };
  }

  /** On either side of the limit. */
  private drawAmount(): number {
    return this.world.random.between(1, 200);
  }
}
