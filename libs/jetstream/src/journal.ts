import type { JetStreamManager } from '@nats-io/jetstream';
import { EMPTY_LOG, type Dispatch, type Head, type Journal, type Tail } from '@pawl/broker';
import { lastBlob } from './blobs.ts';
import { append, lastLink, linkAt, linkBefore } from './chain.ts';
import type { Connection } from './connection.ts';
import { dispatch } from './dispatch.ts';
import { erase, trim } from './erase.ts';
import { follow } from './follow.ts';
import { remove } from './remove.ts';
import { JOURNAL } from './streams.ts';

type Suffices = (entry: Uint8Array) => boolean;

/** One stream, with a subject for each log. Reads go to the stream's leader, since a replica may lag. */
export class JetStreamJournal implements Journal {
  constructor(private readonly connection: Connection) {}

  read(log: string, after: Head, suffices: Suffices = () => false): Promise<Tail> {
    return this.connection.use(({ manager }) => read(manager, log, after, suffices));
  }

  commit(
    log: string,
    after: Head,
    entry: Uint8Array,
    dispatches: readonly Dispatch[],
  ): Promise<Head | undefined> {
    return this.connection.use(async (session) => {
      const head = await append(session, log, {
        previous: after.sequence,
        position: after.position + 1,
        data: entry,
      });
      if (head) await dispatch(session, dispatches);
      return head;
    });
  }

  follow(cursor: number, limit: number): ReturnType<Journal['follow']> {
    return this.connection.use((session) => follow(session, cursor, limit));
  }

  lookUp(sequence: number): ReturnType<Journal['lookUp']> {
    return this.connection.use(async ({ manager }) => {
      const link = await linkAt(manager, sequence);
      if (link) return { reached: true, entry: link.data };
      return { reached: sequence <= (await manager.streams.info(JOURNAL)).state.last_seq };
    });
  }

  retire(log: string, head: Head, notice: Uint8Array): Promise<boolean> {
    return this.connection.use(async (session) => {
      const link = {
        previous: head.sequence,
        position: 0,
        lastBlob: await lastBlob(session.manager),
        data: notice,
      };
      return (await append(session, log, link)) !== undefined;
    });
  }

  erase(log: string, signal: AbortSignal): Promise<void> {
    return this.connection.use(({ manager }) => erase(manager, log, signal));
  }

  trim(log: string, sequence: number, blobMark: number, signal: AbortSignal): Promise<void> {
    return this.connection.use(({ manager }) => trim(manager, log, { sequence, blobMark }, signal));
  }

  async forget(sequence: number): Promise<void> {
    await this.connection.use(({ manager }) => remove(manager, JOURNAL, sequence));
  }
}

/** Walks back from the last entry, so a reader that is nearly current pays only for what it lacks. */
async function read(manager: JetStreamManager, log: string, after: Head, suffices: Suffices): Promise<Tail> {
  let link = await lastLink(manager, log);
  const head = link ? { position: link.position, sequence: link.sequence } : EMPTY_LOG;
  if (head.sequence === after.sequence) return { entries: [], head, restarted: false };
  if (!link || link.position === 0) return { entries: [], head, restarted: after.position > 0 };

  const entries = [link.data];
  while (link.position > 1 && link.previous !== after.sequence && !suffices(link.data)) {
    const earlier = await linkBefore(manager, link);
    if (!earlier) {
      // If the log has moved on, it may have been retired and erased under this walk.
      const last = await lastLink(manager, log);
      if (!last || last.position < head.position) return read(manager, log, after, suffices);
      break;
    }
    link = earlier;
    entries.push(link.data);
  }
  return { entries: entries.reverse(), head, restarted: after.position > 0 && link.position === 1 };
}
