import { EMPTY_LOG, ownerOf, type Committed, type Head, type BrokerJournal, type Tail } from '@pawl/ports';

/** An entry or, at position 0, the notice of a retirement. */
interface Stored extends Committed, Head {}

type Answer<Method extends keyof BrokerJournal> = Awaited<ReturnType<Required<BrokerJournal>[Method]>>;

/** One stream of entries, and the blobs that they refer to. Only the expected sequence guards an append. */
export class JournalStore {
  /** Each blob, how far the stream had got when it was last put, and the number of that put. */
  readonly blobs = new Map<
    string,
    { readonly content: Uint8Array; readonly after: number; readonly put: number }
  >();
  puts = 0;
  /** By sequence, in order. */
  readonly stream = new Map<number, Stored>();
  /** Of the last entry that was ever appended. */
  sequence = 0;
  private readonly logs = new Map<string, Stored[]>();

  read(log: string, after: Head, suffices: (entry: Uint8Array) => boolean = () => false): Tail {
    const all = this.of(log);
    const current = all.slice(all.findLastIndex(({ position }) => position === 0) + 1);
    const known = current.findIndex(({ sequence }) => sequence === after.sequence);
    const unread = current.slice(known + 1).map(({ entry }) => entry);
    const entries = unread.slice(Math.max(unread.findLastIndex(suffices), 0));
    const { position, sequence } = all.at(-1) ?? EMPTY_LOG;
    const restarted = after.position > 0 && known < 0 && entries.length === position;
    return { entries, head: { position, sequence }, restarted };
  }

  append(log: string, after: Head, entry: Uint8Array, position = after.position + 1): Head | undefined {
    if ((this.of(log).at(-1) ?? EMPTY_LOG).sequence !== after.sequence) return undefined;
    const head = { position, sequence: ++this.sequence };
    const stored = { ...head, log, entry };
    this.logs.set(log, [...this.of(log), stored]);
    this.stream.set(head.sequence, stored);
    return head;
  }

  follow(cursor: number, limit: number): Answer<'follow'> {
    const rest =
      cursor < this.sequence ? [...this.stream.values()].filter(({ sequence }) => sequence > cursor) : [];
    const entries = rest.slice(0, limit);
    return { entries, cursor: entries.at(-1)?.sequence ?? cursor, done: rest.length <= limit };
  }

  lookUp(sequence: number): Answer<'lookUp'> {
    return { reached: sequence <= this.sequence, entry: this.stream.get(sequence)?.entry };
  }

  put(key: string, content: Uint8Array): void {
    this.blobs.set(key, { content, after: this.sequence, put: ++this.puts });
  }

  /** Deletes the next of the things that a log's retirement left behind. False once there is none. */
  eraseOne(log: string): boolean {
    const notice = this.of(log).findLast(({ position }) => position === 0);
    if (!notice) return false;
    const blob = [...this.blobs].find(
      ([key, { after }]) => key.startsWith(`${ownerOf(log)}.`) && after < notice.sequence,
    );
    if (blob) return this.blobs.delete(blob[0]);
    const [oldest = notice] = this.of(log);
    return oldest !== notice && this.delete(oldest.sequence);
  }

  /** Deletes the next of the things that a trim frees. False once there is none, or it is an entry that is still a job. */
  trimOne(log: string, sequence: number, blobMark: number, isJob: (sequence: number) => boolean): boolean {
    const oldest = this.of(log).find(({ position }) => position > 0);
    if (oldest && oldest.sequence < sequence) return !isJob(oldest.sequence) && this.delete(oldest.sequence);
    const blob = [...this.blobs].find(
      ([key, { put }]) => key.startsWith(`${ownerOf(log)}.`) && put <= blobMark,
    );
    return blob !== undefined && this.blobs.delete(blob[0]);
  }

  delete(sequence: number): boolean {
    const stored = this.stream.get(sequence);
    if (stored)
      this.logs.set(
        stored.log,
        this.of(stored.log).filter((other) => other !== stored),
      );
    return this.stream.delete(sequence);
  }

  private of(log: string): readonly Stored[] {
    return this.logs.get(log) ?? [];
  }
}
