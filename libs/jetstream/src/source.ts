import {
  AckPolicy,
  JetStreamApiCodes,
  type JetStreamManager,
  type ConsumerInfo,
  type Consumer,
  type ConsumerMessages,
  type JsMsg,
} from '@nats-io/jetstream';
import { nanos } from '@nats-io/transport-node';
import { Unavailable, type Job, type Lease, type Source } from '@pawl/broker';
import { messageOf } from '@pawl/kernel';
import type { Connection } from './connection.ts';
import { hasCode, isOutage } from './errors.ts';
import { finishPull } from './finish-pull.ts';
import { StallWatch } from './stall.ts';
import { isStray } from './strays.ts';

export interface SourceOptions<J extends Job> {
  readonly name: string;
  readonly stream: string;
  /** The durable consumer that every replica shares. */
  readonly durable: string;
  readonly filter?: string;
  readonly leaseSeconds: number;
  jobOf(message: JsMsg): J;
}

/** A pull that the server has forgotten is noticed after two missed heartbeats. */
const PULL = { expires: 30_000, idle_heartbeat: 2500 };

/** A durable pull consumer on a work-queue stream, created on first use. */
export class ConsumerSource<J extends Job> implements Source<J> {
  readonly name: string;
  private consumer?: Consumer;

  constructor(
    private readonly connection: Connection,
    private readonly options: SourceOptions<J>,
  ) {
    this.name = options.name;
  }

  async *pull(max: number, signal: AbortSignal): AsyncGenerator<Lease<J>> {
    const messages = await this.fetch(max);
    const stop = (): void => messages.stop();
    let finished: Promise<void> | undefined;
    const finish = (): void => void (finished = finishPull(messages, () => this.consumer?.info()));
    signal.addEventListener('abort', finish);
    if (signal.aborted) finish();
    // The server goes on filling the pull of a paused process. After a lease, those jobs may be another's.
    const watch = new StallWatch(this.options.leaseSeconds * 1000, stop);
    try {
      for await (const message of messages) {
        if (watch.hasStalled()) return;
        if (isStray(message)) this.leaseOf(message).ack();
        else yield this.leaseOf(message);
      }
    } catch (error) {
      this.consumer = undefined;
      throw isOutage(error) ? new Unavailable(`Cannot pull from ${this.name}: ${messageOf(error)}.`) : error;
    } finally {
      watch.close();
      signal.removeEventListener('abort', finish);
      await finished;
      stop();
    }
  }

  private fetch(max: number): Promise<ConsumerMessages> {
    return this.connection.use(async ({ js, manager }) => {
      this.consumer ??= js.consumers.getConsumerFromInfo(await this.ensure(manager));
      return this.consumer.fetch({ ...PULL, max_messages: max });
    });
  }

  private async ensure({ consumers }: JetStreamManager): Promise<ConsumerInfo> {
    const { stream, durable, filter, leaseSeconds } = this.options;
    const lease = { ack_wait: nanos(Math.ceil(leaseSeconds * 1000)) };
    try {
      const info = await consumers.info(stream, durable);
      return info.config.ack_wait === lease.ack_wait ? info : await consumers.update(stream, durable, lease);
    } catch (error) {
      if (!hasCode(error, JetStreamApiCodes.ConsumerNotFound)) throw error;
      return consumers.add(stream, {
        ...lease,
        durable_name: durable,
        filter_subject: filter,
        ack_policy: AckPolicy.Explicit,
        // Slots bound the work in flight. The default would cap the whole fleet at 1,000 jobs.
        max_ack_pending: -1,
        max_waiting: 10_000,
      });
    }
  }

  private leaseOf(message: JsMsg): Lease<J> {
    const { nats } = this.connection.established();
    return {
      job: this.options.jobOf(message),
      ack: () => nats.batch(() => message.ack()),
      release: (delayMs) => nats.batch(() => message.nak(delayMs)),
      extend: () => nats.batch(() => message.working()),
    };
  }
}
