import { DeliverPolicy, type ConsumerInfo } from '@nats-io/jetstream';
import type { QueueName } from '@pawl/ports';
import { addressOf, queueAt, RELAYED_SUBJECTS, subjectsAt } from './addresses.ts';
import type { Session } from './connection.ts';
import { ensureConsumer, findConsumer } from './consumers.ts';
import { isFull } from './errors.ts';
import { listState, readState, UPGRADED_AT, writeState } from './state.ts';
import { JOURNAL, signalSubject } from './streams.ts';

export const RELAY = 'relay';
const FLOORS = 'floor';

/** The topic on which a pool hears that its consumer exists. */
export const createdTopic = (name: string): string => `consumer.${name}`;

/**
 * The durable consumers of the journal: the relay, and one for each address. Only reducers create them. How far each
 * has been acknowledged is saved, so that one which is lost resumes from there.
 */
export class JournalConsumers {
  /** Empty in a process that is no reducer, and so never writes an entry to an address. */
  private readonly ensured = new Map<string, Promise<unknown>>();
  private readonly savedFloors = new Map<string, number>();
  private readonly passed = new Map<string, number>();

  constructor(private readonly leaseSeconds: number) {}

  /** Restores each consumer that there has ever been, and saves the floors. */
  async maintain(session: Session): Promise<void> {
    const addresses = (await listState(session, FLOORS)).filter((name) => queueAt(name));
    for (const name of new Set([RELAY, ...addresses, ...this.ensured.keys()])) {
      await this.ensure(session, name);
      this.ensured.set(name, Promise.resolve());
    }
  }

  /** The address of a queue's direct jobs, once its consumer exists. Nothing in a process that is no reducer. */
  async addressFor(session: Session, queue: QueueName): Promise<string | undefined> {
    const address = addressOf(queue);
    if (!this.ensured.has(RELAY) || !queueAt(address)) return undefined;
    const ensuring = this.ensured.get(address) ?? this.ensure(session, address);
    this.ensured.set(address, ensuring);
    try {
      await ensuring;
      return address;
    } catch (error) {
      this.ensured.delete(address);
      throw error;
    }
  }

  /** Whether a consumer has acknowledged all of its entries up to one that is already committed. */
  async hasPassed({ manager }: Session, name: string, sequence: number): Promise<boolean> {
    if (sequence <= (this.passed.get(name) ?? 0)) return true;
    const info = await findConsumer(manager, JOURNAL, name);
    if (!info) return false;
    // A floor only moves with the consumer's own entries, so that of an idle one stays behind.
    const isIdle = info.num_pending + info.num_ack_pending === 0;
    this.passed.set(name, info.ack_floor.stream_seq);
    return isIdle || sequence <= info.ack_floor.stream_seq;
  }

  private async ensure(session: Session, name: string): Promise<void> {
    const info = await ensureConsumer(session.manager, JOURNAL, name, this.leaseSeconds, async () => {
      const floor =
        (await readState(session, `${FLOORS}.${name}`)) ?? (await readState(session, UPGRADED_AT)) ?? 0;
      return {
        ...(name === RELAY ? { filter_subjects: RELAYED_SUBJECTS } : { filter_subject: subjectsAt(name) }),
        deliver_policy: DeliverPolicy.StartSequence,
        opt_start_seq: Number(floor) + 1,
      };
    });
    // A floor only saves work, and a process must be able to start on a full store in order to free it.
    await this.saveFloor(session, info).catch((error: unknown) => {
      if (!isFull(error)) throw error;
    });
    session.nats.publish(signalSubject(createdTopic(name)));
  }

  private async saveFloor(session: Session, { name, config, ack_floor }: ConsumerInfo): Promise<void> {
    const floor = Math.max(ack_floor.stream_seq, (config.opt_start_seq ?? 1) - 1);
    if (this.savedFloors.get(name) === floor) return;
    await writeState(session, `${FLOORS}.${name}`, floor);
    this.savedFloors.set(name, floor);
  }
}
