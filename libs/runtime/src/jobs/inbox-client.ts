import { randomUUID } from 'node:crypto';
import { PawlError, type Failure } from '@pawl/kernel';
import { Unavailable, type Broker, type Clock } from '@pawl/ports';
import { encodeInboxJob, type InboxJob, type Values } from '@pawl/protocol';
import { requireBroker } from '../require-broker.ts';
import { ask, PATIENCE_MS } from './receipts.ts';

/** What a person does with a task, and the time after which it must no longer be recorded. */
export type TaskCommand = Omit<InboxJob, 'replyTo'>;

export interface LocalInbox {
  /** Gives the refusal of a command that was refused. */
  record(command: TaskCommand, commandId: string): Promise<Failure | undefined>;
}

/** Takes commands to an inbox: by a plain call if this process has one, and otherwise through the inboxes' queue. */
export class InboxClient {
  private local?: LocalInbox;

  constructor(
    private readonly ports: { readonly broker?: Broker; readonly clock: Clock; readonly values: Values },
  ) {}

  /** An inbox of this process calls this once it is ready for work. */
  connect(inbox: LocalInbox): void {
    this.local = inbox;
  }

  /** Resolves once the command is in the run's journal, and otherwise throws the reason. */
  async ask(given: Omit<TaskCommand, 'expiresAt'>): Promise<void> {
    const { clock, values } = this.ports;
    const command = { ...given, expiresAt: clock.now() + PATIENCE_MS };
    if (this.local) {
      const refusal = await this.local.record(command, randomUUID());
      if (refusal) throw PawlError.of(refusal);
      return;
    }
    const isRecorded = await ask(requireBroker(this.ports, 'queues'), async (replyTo) => ({
      kind: 'job',
      queue: 'inbox.commands',
      key: replyTo,
      body: await encodeInboxJob(values, { ...command, replyTo }),
    }));
    if (!isRecorded)
      throw new Unavailable('No inbox answered. Look at the task, and try again if it is unchanged.');
  }
}
