import { setTimeout as sleep } from 'node:timers/promises';
import { askedIn } from '@pawl/random-definitions';
import type { Chance } from '../chance.ts';
import { lineOf } from '../chats.ts';
import type { Gateways } from '../deployment/gateways.ts';
import type { Answer, Ledger } from '../ledger/ledger.ts';
import { receiptOf, scenarioOf } from '../scenarios.ts';

interface Task {
  readonly id: string;
  readonly kind: Answer['kind'];
  readonly createdAt: string;
  /** A question's name. */
  readonly payload: unknown;
  readonly call?: { readonly args: { readonly call: string } };
}

const LOOK_EVERY_MS = 500;

/** The approvers. They find their tasks in the inbox, so a task that the list loses holds up its run. */
export class People {
  private readonly busy = new Set<string>();

  constructor(
    private readonly gateways: Gateways,
    private readonly ledger: Ledger,
    private readonly chance: Chance,
  ) {}

  /** Runs until the signal aborts. Whatever an outage spoils is done again at the next look. */
  async work(signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      const tasks = await this.gateways.list<Task>('/v1/tasks').catch(() => []);
      for (const task of tasks) if (!this.busy.has(task.id)) void this.answer(task);
      await sleep(LOOK_EVERY_MS);
    }
  }

  private async answer({ id, kind, createdAt, payload, call: made }: Task): Promise<void> {
    const call = made?.args.call ?? askedIn(payload);
    const choices = kind === 'input' ? (['reply'] as const) : (['approve', 'reply'] as const);
    const action = kind === 'approval' ? scenarioOf(call).verdict : this.chance.pick(choices, id);
    // In a conversation, the customer's next message answers too. Half of those questions are left to it.
    if (!action || (lineOf(call) && this.chance.pick([true, false], `leave ${id}`))) return;

    const task = `${id} ${createdAt}`;
    if (!this.ledger.answers.has(task)) this.ledger.answers.set(task, { call, kind, action, at: Date.now() });
    this.busy.add(id);
    const body = action === 'reply' ? { value: receiptOf(call) } : {};
    await this.gateways.request(`/v1/tasks/${id}/${action}`, body).catch(() => undefined);
    this.busy.delete(id);
  }
}
