import { createInbox, nanos, type Msg, type Subscription } from '@nats-io/transport-node';
import { messageOf } from '@pawl/kernel';
import { Unavailable, type Job, type Lease, type Source } from '@pawl/ports';
import type { Connection, Session } from './connection.ts';
import { isOutage } from './errors.ts';
import { StallWatch } from './stall.ts';

/** What the server says of a message as it delivers it. */
export interface Delivery {
  readonly deliveries: number;
  readonly sequence: number;
  /** When the stream stored it, in milliseconds since the epoch. */
  readonly at: number;
}

export interface SourceOptions<J extends Job> {
  readonly name: string;
  readonly stream: string;
  /** The durable consumer that every replica shares. */
  readonly durable: string;
  readonly leaseSeconds: number;
  /** Says whether the consumer is there to be pulled from. It is asked at first, and after a failed pull. */
  prepare(session: Session, signal: AbortSignal): Promise<boolean>;
  /** Holds a job back until it may be worked on. If this rejects, the pull fails and the job is delivered again. */
  whenReady?(delivery: Delivery): Promise<void>;
  /** Gives nothing for a message that needs no work. That one is acknowledged at once. */
  jobOf(message: Msg, delivery: Delivery): J | undefined;
}

const EXPIRES_MS = 30_000;
const HEARTBEAT_MS = 2500;
/** How long the last jobs of an ended pull may take to arrive. A server that is away never answers. */
const DRAIN_MS = 1000;
/** What one pull may bring, beyond room for the largest message. */
const PULL_BYTES = 8 * 1024 * 1024;
const OUT_OF_ROOM = /^(Message Size Exceeds MaxBytes|Batch Completed)/;
/** How many jobs a pull still lacked when it ended. */
const UNFILLED = 'Nats-Pending-Messages';
const STATUS = { heartbeat: 100, expired: 408 };

/**
 * Pulls from a durable consumer with JetStream's own request. The client's `fetch` cannot end a pull without dropping
 * the jobs that are on their way, each of which would then wait out its lease.
 */
export class ConsumerSource<J extends Job> implements Source<J> {
  readonly name: string;
  private isPrepared = false;

  constructor(
    private readonly connection: Connection,
    private readonly options: SourceOptions<J>,
  ) {
    this.name = options.name;
  }

  async *pull(max: number, signal: AbortSignal): AsyncGenerator<Lease<J>> {
    const subscription = await this.connection.use((session) => this.request(session, max, signal));
    if (!subscription) return;
    const stop = (): void => subscription.unsubscribe();
    let drained: Promise<void> | undefined;
    const finish = (): void => void (drained = drain(subscription));
    signal.addEventListener('abort', finish);
    if (signal.aborted) finish();
    // The server goes on filling the pull of a paused process. After a lease, those jobs may be another's.
    const watch = new StallWatch(this.options.leaseSeconds * 1000, stop);
    // A server that has forgotten the pull sends no more heartbeats.
    const silence = setTimeout(stop, 2 * HEARTBEAT_MS);
    let left = max;
    try {
      for await (const message of subscription) {
        if (watch.hasStalled()) return;
        silence.refresh();
        const status = message.headers?.code;
        if (status === STATUS.heartbeat) continue;
        if (isEndOfPull(message)) {
          // In a cluster this can overtake the pull's last jobs, which wait for a quorum.
          left -= message.headers?.has(UNFILLED) ? Number(message.headers.get(UNFILLED)) : left;
          if (left <= 0) return;
          continue;
        }
        if (status)
          throw new Unavailable(`Cannot pull from ${this.name}: ${status} ${message.headers?.description}.`);
        const delivery = deliveryOf(message);
        const job = this.options.jobOf(message, delivery);
        if (job) {
          await this.options.whenReady?.(delivery);
          yield this.leaseOf(job, message.reply ?? '');
        } else this.answer(message.reply ?? '', '+ACK');
        if (--left === 0) return;
      }
      this.isPrepared = false;
    } catch (error) {
      this.isPrepared = false;
      throw isOutage(error) ? new Unavailable(`Cannot pull from ${this.name}: ${messageOf(error)}.`) : error;
    } finally {
      watch.close();
      clearTimeout(silence);
      signal.removeEventListener('abort', finish);
      await drained;
      stop();
    }
  }

  private async request(
    session: Session,
    batch: number,
    signal: AbortSignal,
  ): Promise<Subscription | undefined> {
    const { stream, durable } = this.options;
    this.isPrepared ||= await this.options.prepare(session, signal);
    if (!this.isPrepared || signal.aborted) return undefined;
    const reply = createInbox();
    const subscription = session.nats.subscribe(reply);
    const request = JSON.stringify({
      batch,
      max_bytes: PULL_BYTES + (session.nats.info?.max_payload ?? 0),
      expires: nanos(EXPIRES_MS),
      idle_heartbeat: nanos(HEARTBEAT_MS),
    });
    session.nats.publish(`${session.js.apiPrefix}.CONSUMER.MSG.NEXT.${stream}.${durable}`, request, {
      reply,
    });
    return subscription;
  }

  /** A job may be held for long, so it keeps a copy of its body, and not the buffer that it arrived in. */
  private leaseOf(job: J, reply: string): Lease<J> {
    let isOpen = true;
    const end = (word: string): void => {
      if (isOpen) this.answer(reply, word);
      isOpen = false;
    };
    return {
      job: { ...job, body: Buffer.from(job.body) },
      ack: () => end('+ACK'),
      release: (delayMs) => end(delayMs > 0 ? `-NAK ${JSON.stringify({ delay: nanos(delayMs) })}` : '-NAK'),
      extend: () => {
        if (isOpen) this.answer(reply, '+WPI');
      },
    };
  }

  private answer(reply: string, word: string): void {
    this.connection.established().nats.publish(reply, word);
  }
}

function isEndOfPull({ headers }: Msg): boolean {
  return headers?.code === STATUS.expired || OUT_OF_ROOM.test(headers?.description ?? '');
}

/** The subject is `$JS.ACK.<stream>.<consumer>.<deliveries>.<sequence>.…`, with two more tokens if it names a domain. */
function deliveryOf({ reply = '' }: Msg): Delivery {
  const tokens = reply.split('.');
  const [deliveries, sequence, , stamp] = tokens.slice(tokens.length === 9 ? 4 : 6);
  return { deliveries: Number(deliveries), sequence: Number(sequence), at: Number(stamp?.slice(0, -6)) };
}

/** Ends a subscription once the messages that the server has sent have arrived. */
function drain(subscription: Subscription): Promise<void> {
  return new Promise((resolve) => {
    const done = (): void => {
      clearTimeout(timer);
      subscription.unsubscribe();
      resolve();
    };
    const timer = setTimeout(done, DRAIN_MS);
    subscription.drain().then(done, done);
  });
}
