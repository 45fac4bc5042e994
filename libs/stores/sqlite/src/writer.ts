import { asOutage, isDiskFault, isFull, STORE, type Connection } from './connection.ts';
import { Disk } from './disk.ts';

/** How long a write that nobody waits for may wait for a group to join. */
const LINGER_MS = 10;

interface Write {
  readonly freesRoom?: boolean;
  run(): void;
  committed(): void;
  failed(error: unknown): void;
}

export interface WriteOptions<Result> {
  /** Called as soon as the write is durable, before anything else can read it. */
  readonly onCommit?: (result: Result) => void;
  /** Spends no sync of its own if another write comes soon. It keeps its place in the order of writes. */
  readonly linger?: boolean;
  /** It deletes, or leads to deleting, so on a full disk it may use the room that is held back for that. */
  readonly freesRoom?: boolean;
}

/**
 * Group commit: the writes of one turn of the event loop share one synced transaction.
 * A transaction begins and ends within one synchronous call, so no reader ever sees an unfinished one.
 */
export class Writer {
  readonly disk: Disk;
  private group: Write[] = [];
  private soon?: NodeJS.Immediate;
  private later?: NodeJS.Timeout;
  /** The disk's last failure, until a test write has got past it. */
  private fault?: unknown;

  constructor(private readonly db: Connection) {
    this.disk = new Disk(db);
  }

  /** After a failure of the disk, this tries a write of its own to see whether that is over. */
  state(): 'writable' | 'full' | 'failing' {
    if (this.fault === undefined) return 'writable';
    this.fault = undefined;
    const version = `PRAGMA ${STORE}.user_version`;
    const failure = this.attempt([{ run: () => this.db.exec(`${version} = ${this.db.number(version)}`) }]);
    if (!failure) return 'writable';
    return isFull(failure.error) ? 'full' : 'failing';
  }

  /**
   * Runs `work` atomically, and resolves once it is durable. It may be rolled back and run again.
   * A write that is made from within `work` joins the end of the same group.
   */
  write<Result>(
    work: () => Result,
    { onCommit, linger, freesRoom }: WriteOptions<Result> = {},
  ): Promise<Result> {
    return new Promise((resolve, reject) => {
      this.db.assertOpen();
      let result: Result;
      this.group.push({
        freesRoom,
        run() {
          result = work();
        },
        committed() {
          onCommit?.(result);
          resolve(result);
        },
        failed: reject,
      });
      if (linger) this.later ??= setTimeout(() => this.flush(), LINGER_MS);
      else this.soon ??= setImmediate(() => this.flush());
    });
  }

  /** Commits every write that has been made. */
  drain(): void {
    while (this.group.length > 0) this.flush();
  }

  private flush(): void {
    const { group } = this;
    const failure = this.attempt(group);
    this.startGroup();
    // After a failure each write gets a transaction of its own, so that only those at fault fail.
    for (const write of group) settle(write, failure && this.attemptAlone(write));
  }

  private attemptAlone(write: Write): { error: unknown } | undefined {
    const failure = this.attempt([write]);
    if (!write.freesRoom || !isFull(failure?.error)) return failure;
    return this.disk.withBallast(() => this.attempt([write]));
  }

  private attempt(writes: readonly Pick<Write, 'run'>[]): { error: unknown } | undefined {
    try {
      this.db.transaction(() => {
        for (const write of writes) write.run();
      });
      return undefined;
    } catch (error) {
      if (isDiskFault(error)) this.fault = error;
      return { error };
    }
  }

  private startGroup(): void {
    clearImmediate(this.soon);
    clearTimeout(this.later);
    this.soon = this.later = undefined;
    this.group = [];
  }
}

/** An `onCommit` that throws fails its own write alone. */
function settle(write: Write, failure: { error: unknown } | undefined): void {
  try {
    if (failure) write.failed(asOutage(failure.error));
    else write.committed();
  } catch (error) {
    write.failed(error);
  }
}
