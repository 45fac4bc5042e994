import { every, systemClock, type TimerChange } from '@pawl/ports';
import { decodeTimer } from '@pawl/protocol';
import type { Connection } from './connection.ts';
import { isStray } from './strays.ts';
import { TIMERS, timerSubject } from './streams.ts';

/** A withdrawal stays at least this long, so that every replica reads it before one deletes it. */
const SWEEP_MS = 500;

/**
 * The last record of a timer counts. Earlier ones, withdrawals and strays are deleted here: a stream that kept only
 * the last message of each subject would let a stray replace a timer. It ends if the stream was lost and made
 * again, because the sequences that it knows mean nothing in the new one.
 */
export async function* watchTimers(connection: Connection, signal: AbortSignal): AsyncGenerator<TimerChange> {
  const watchedStream = await streamId(connection);
  const messages = await connection.use(async ({ js }) =>
    (await js.consumers.get(TIMERS)).consume({ max_messages: 1000, idle_heartbeat: 2500 }),
  );
  const stop = (): void => messages.stop();
  signal.addEventListener('abort', stop);
  if (signal.aborted) stop();

  const sweeper = new Sweeper(connection, async () => {
    const isSame = (await streamId(connection)) === watchedStream;
    if (!isSame) stop();
    return isSame;
  });
  const stopSweeping = every(systemClock, SWEEP_MS, () => void sweeper.sweep());
  const armed = new Map<string, number>();
  try {
    for await (const { subject, data, seq } of messages) {
      if (isStray({ data })) {
        sweeper.add(seq);
        continue;
      }
      const key = subject.slice(timerSubject('').length);
      const dueAt = decodeTimer(data);
      const replaced = armed.get(key);
      if (replaced !== undefined) sweeper.add(replaced);
      armed.delete(key);
      if (dueAt === undefined) sweeper.add(seq);
      else armed.set(key, seq);
      yield dueAt === undefined ? { key } : { key, dueAt };
    }
  } finally {
    stopSweeping();
    signal.removeEventListener('abort', stop);
    stop();
  }
}

/** A stream that release 0.1.0 made has no description, and any that takes its place has one. */
async function streamId(connection: Connection): Promise<string | undefined> {
  return (await connection.use(({ manager }) => manager.streams.info(TIMERS))).config.description;
}

/** Deletes each record in the sweep after next. */
class Sweeper {
  private fresh: number[] = [];
  private ripe: number[] = [];
  private busy = false;

  constructor(
    private readonly connection: Connection,
    private readonly isSameStream: () => Promise<boolean>,
  ) {}

  add(sequence: number): void {
    this.fresh.push(sequence);
  }

  async sweep(): Promise<void> {
    if (this.busy || !this.connection.isReady()) return;
    this.busy = true;
    if (await this.isSameStream().catch(() => false)) await this.deleteRipe();
    this.busy = false;
  }

  private async deleteRipe(): Promise<void> {
    const due = this.ripe;
    [this.ripe, this.fresh] = [this.fresh, []];
    for (const sequence of due) {
      // Another replica may have been first. Any other miss is met again by the next watcher to start.
      await this.connection
        .use(({ manager }) => manager.streams.deleteMessage(TIMERS, sequence, false))
        .catch(() => false);
    }
  }
}
