import {
  durableOf,
  ownerOf,
  soleDirectJob,
  Unavailable,
  type Blobs,
  type Deletion,
  type Dispatch,
  type Head,
  type BrokerJournal,
  type Tail,
} from '@pawl/ports';
import { encodeOutbox } from '@pawl/protocol';
import { isAddressable } from './addresses.ts';
import { lastBlob } from './blobs.ts';
import { append, linkAt } from './chain.ts';
import type { Connection, Session } from './connection.ts';
import { dispatch } from './dispatch.ts';
import { erase, trim } from './erase.ts';
import { follow } from './follow.ts';
import { RELAY, type JournalConsumers } from './journal-consumers.ts';
import { readFirst } from './read-first.ts';
import { readLog } from './read-log.ts';
import { remove } from './remove.ts';
import { JOURNAL } from './streams.ts';

/** What a default server takes, less room for headers. */
const LARGEST_PAYLOAD_BYTES = 1020 * 1024;

/** One stream. An entry and what it sets going are one message, which a consumer of the stream then acts on. */
export class JetStreamJournal implements BrokerJournal {
  constructor(
    private readonly connection: Connection,
    private readonly consumers: JournalConsumers,
    private readonly blobs: Blobs,
  ) {}

  read(log: string, after: Head, suffices: (entry: Uint8Array) => boolean = () => false): Promise<Tail> {
    return this.connection.use(({ manager }) => readLog(manager, log, after, suffices));
  }

  readFirst(log: string, count: number): Promise<Uint8Array[] | undefined> {
    return this.connection.use(({ manager }) => readFirst(manager, log, count));
  }

  commit(
    log: string,
    after: Head,
    entry: Uint8Array,
    dispatches: readonly Dispatch[],
  ): Promise<Head | undefined> {
    return this.connection.use(async (session) => {
      const route = await this.route(
        session,
        log,
        after,
        durableOf(dispatches),
        LARGEST_PAYLOAD_BYTES - entry.length,
      );
      const link = { previous: after.sequence, position: after.position + 1, data: entry, ...route };
      const head = await append(session, log, link);
      if (head)
        await dispatch(
          session,
          dispatches.filter(({ kind }) => kind === 'signal'),
        );
      return head;
    });
  }

  follow(cursor: number, limit: number): ReturnType<BrokerJournal['follow']> {
    return this.connection.use((session) => follow(session, cursor, limit));
  }

  lookUp(sequence: number): ReturnType<BrokerJournal['lookUp']> {
    return this.connection.use(async ({ manager }) => {
      const link = await linkAt(manager, sequence);
      if (link) return { reached: true, entry: link.data };
      return { reached: sequence <= (await manager.streams.info(JOURNAL)).state.last_seq };
    });
  }

  retire(log: string, head: Head, tombstone: Uint8Array): Promise<boolean> {
    return this.connection.use(async (session) => {
      await this.assertRelayed(session, log, head.sequence);
      const link = {
        previous: head.sequence,
        position: 0,
        lastBlob: await lastBlob(session.manager),
        data: tombstone,
      };
      return (await append(session, log, link)) !== undefined;
    });
  }

  erase(log: string, signal: AbortSignal, deletion?: Deletion): Promise<void> {
    return this.connection.use(({ manager }) => erase(manager, log, signal, deletion));
  }

  hasHandedOn(sequence: number): Promise<boolean> {
    return this.connection.use((session) => this.consumers.hasPassed(session, RELAY, sequence));
  }

  trim(log: string, sequence: number, blobMark: number, signal: AbortSignal): Promise<void> {
    return this.connection.use(async (session) => {
      await this.assertRelayed(session, log, sequence);
      const isDone = (address: string, at: number): Promise<boolean> =>
        this.consumers.hasPassed(session, address, at);
      await trim(session.manager, log, { sequence, blobMark, isDone }, signal);
    });
  }

  async forget(sequence: number): Promise<void> {
    await this.connection.use(({ manager }) => remove(manager, JOURNAL, sequence));
  }

  /**
   * The first entry that a process adds to a log goes to the relay, on the one subject that release 0.1.0 reads.
   * A process of that release which is still up then finds a format that is too new, and never a stale run.
   */
  private async route(
    session: Session,
    log: string,
    after: Head,
    dispatches: readonly Dispatch[],
    room: number,
  ): Promise<{ address?: string; outbox?: Uint8Array }> {
    if (dispatches.length === 0) return {};
    const job = soleDirectJob(dispatches);
    if (job && isAddressable(log) && after.position > 0 && after.sequence > session.journalEndAtStart) {
      const address = await this.consumers.addressFor(session, job.queue);
      if (address !== undefined) return { address, outbox: job.body };
    }
    return { outbox: await encodeOutbox(this.blobs, ownerOf(log), dispatches, room) };
  }

  private async assertRelayed(session: Session, log: string, sequence: number): Promise<void> {
    if (await this.consumers.hasPassed(session, RELAY, sequence)) return;
    throw new Unavailable(`The relay has yet to pass the entries of ${log}.`);
  }
}
