import type { JetStreamManager, StreamInfo } from '@nats-io/jetstream';
import { messageOf } from '@pawl/kernel';
import { sleep, systemClock, Unavailable, type Log } from '@pawl/ports';
import type { Session } from './connection.ts';
import { isDiskFault, isFull } from './errors.ts';
import { isStray } from './strays.ts';
import { JOURNAL, rosterSubject, signalSubject } from './streams.ts';

const CHECK_EVERY_MS = 2000;
/** Every service may write to the roster. Nobody answers to this id, so it is never listed. */
const TEST_SUBJECT = rosterSubject('write-test');
/** The reducers say here which stream cannot write, or with an empty message that all can. */
export const DISK_FAULT_SUBJECT = signalSubject('disk-fault');
/** They say here, with `true` or `false`, whether writes must be held back. */
export const HOLD_WRITES_SUBJECT = signalSubject('hold-writes');

/** Throws unless the journal has a leader and a write gets an answer. A refusal for lack of room is one. */
export async function testWrite({
  manager,
  js,
}: Pick<Session, 'manager' | 'js'>): Promise<'stored' | 'full'> {
  await manager.streams.getMessage(JOURNAL, { seq: Number.MAX_SAFE_INTEGER });
  try {
    await js.publish(TEST_SUBJECT);
    return 'stored';
  } catch (error) {
    if (isFull(error)) return 'full';
    throw error;
  }
}

/**
 * A stream that has met a disk error answers no write until its server restarts, while it can still be read and other
 * streams work. It gives the error when asked to delete a message, even one that it never had. A replicated stream is
 * left out, because its leader steps down instead.
 */
export async function findDiskFault(
  manager: JetStreamManager,
  streams: Iterable<StreamInfo>,
): Promise<string | undefined> {
  const faults = await Promise.all(
    [...streams]
      .filter(({ config }) => config.num_replicas === 1)
      .map(({ config: { name } }) =>
        manager.streams.deleteMessage(name, Number.MAX_SAFE_INTEGER, false).then(
          () => undefined,
          (error: unknown) => (isDiskFault(error) ? `${name} cannot write (${messageOf(error)})` : undefined),
        ),
      ),
  );
  return faults.find((fault) => fault !== undefined);
}

/** Keeps finding out whether JetStream answers. An open connection does not show that: its server may be cut off. */
export class Health {
  refusesWrites = false;
  private holdsWrites = false;
  private silence?: string;
  private diskFault?: string;

  constructor(private readonly log: Log) {}

  get isAnswering(): boolean {
    return (this.silence ?? this.diskFault) === undefined;
  }

  /** To be called before a write that may be large and frees no room. */
  assertRoom(): void {
    if (this.holdsWrites)
      throw new Unavailable('NATS is full: its servers are about to reach max_file_store.');
  }

  /** Runs until the signal aborts, and never rejects. */
  async watch(session: Session, isConnected: () => boolean, signal: AbortSignal): Promise<void> {
    const listen = (subject: string, hear: (text: string) => void): unknown =>
      session.nats.subscribe(subject, {
        callback(error, message) {
          if (!error && !isStray(message)) hear(message.string());
        },
      });
    listen(DISK_FAULT_SUBJECT, (text) => this.change(() => (this.diskFault = text || undefined)));
    listen(HOLD_WRITES_SUBJECT, (text) => (this.holdsWrites = text === 'true'));
    for (;;) {
      await sleep(systemClock, CHECK_EVERY_MS, signal);
      if (signal.aborted) return;
      if (isConnected()) await this.check(session, () => isConnected() && !signal.aborted);
    }
  }

  /** The server may have been restarted, so what was known of it no longer holds. */
  reset(): void {
    this.silence = this.diskFault = undefined;
  }

  private async check(session: Session, stillMatters: () => boolean): Promise<void> {
    try {
      const isRefused = (await testWrite(session)) === 'full' || this.holdsWrites;
      if (isRefused && !this.refusesWrites) this.log.error({}, 'NATS is full, and refuses writes.');
      this.refusesWrites = isRefused;
      this.change(() => (this.silence = undefined));
    } catch (error) {
      if (stillMatters()) this.change(() => (this.silence = messageOf(error)));
    }
  }

  private change(update: () => unknown): void {
    const wasAnswering = this.isAnswering;
    update();
    if (this.isAnswering === wasAnswering) return;
    if (this.isAnswering) this.log.info({}, 'JetStream answers again.');
    else this.log.error({ error: this.diskFault ?? this.silence }, 'JetStream does not answer.');
  }
}
