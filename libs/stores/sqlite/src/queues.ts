import { EventEmitter } from 'node:events';
import {
  NO_BACKLOG,
  type Backlog,
  type Clock,
  type Lease,
  type QueueName,
  type Queues,
  type Source,
} from '@pawl/ports';
import { promised, type Connection } from './connection.ts';
import type { Writer } from './writer.ts';

/** The pause before an acknowledgement or a release that could not be written is tried again. */
const RETRY_MS = 1000;

/** It counts from the index alone, and reads one job of each queue. */
const BACKLOGS = `
  SELECT counts.queue, waiting, inFlight, at AS oldestAt
  FROM (
    SELECT queue, sum(1 - lent) AS waiting, sum(lent) AS inFlight, min(id) AS first
    FROM jobs INDEXED BY jobs_in_line GROUP BY queue
  ) AS counts JOIN jobs ON jobs.id = first`;

const LEND = `
  UPDATE jobs SET lent = 1, deliveries = deliveries + 1
  WHERE id IN (SELECT id FROM jobs WHERE lent = 0 AND queue = ? ORDER BY id LIMIT ?)
  RETURNING id, deliveries, body`;

interface Row {
  readonly id: number;
  readonly deliveries: number;
  readonly body: ArrayBuffer;
}

/** Leases need no expiry: their takers live in this process, and opening the file ends all earlier loans. */
export class SqliteQueues implements Queues {
  /** Emits a queue's name from within the write that makes one of its jobs available. */
  private readonly arrivals = new EventEmitter().setMaxListeners(0);
  private readonly delays = new Set<() => void>();
  /** The queues that were found empty, and have had no job since. */
  private readonly empty = new Set<QueueName>();

  constructor(
    private readonly db: Connection,
    private readonly writer: Writer,
    private readonly clock: Clock,
  ) {}

  source(queue: QueueName): Source {
    return { name: queue, pull: (max, signal) => this.pull(queue, max, signal) };
  }

  holds(queue: QueueName, key: string): Promise<boolean> {
    return promised(
      () =>
        !this.isEmpty(queue) &&
        this.db.all('SELECT 1 FROM jobs WHERE queue = ? AND key = ?', queue, key).length > 0,
    );
  }

  /** The range lets the index narrow the search, and the count of dots keeps a `*` within one part. */
  async *find(queue: QueueName, pattern: string): AsyncGenerator<{ body: Uint8Array }> {
    const [prefix = ''] = pattern.split('*');
    const rows = await promised(() =>
      this.db.all<Pick<Row, 'body'> & { key: string }>(
        'SELECT key, body FROM jobs WHERE queue = ? AND key >= ? AND key < ? AND key GLOB ? ORDER BY id',
        queue,
        prefix,
        `${prefix}\x7f`,
        pattern,
      ),
    );
    for (const { key, body } of rows) {
      if (key.split('.').length === pattern.split('.').length) yield { body: new Uint8Array(body) };
    }
  }

  async backlogs(expected: readonly QueueName[]): Promise<Map<QueueName, Backlog>> {
    const rows = await promised(() => this.db.all<Required<Backlog> & { queue: QueueName }>(BACKLOGS));
    return new Map([
      ...expected.map((queue) => [queue, NO_BACKLOG] as const),
      ...rows.map(({ queue, ...backlog }) => [queue, backlog] as const),
    ]);
  }

  /** Call it within a write. */
  add(queue: QueueName, key: string, body: Uint8Array): void {
    this.empty.delete(queue);
    const { changes } = this.db.run(
      'INSERT INTO jobs (queue, key, at, body) VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING',
      queue,
      key,
      this.clock.now(),
      body,
    );
    if (changes > 0) this.arrivals.emit(queue);
  }

  /** Call it within a write. */
  recall(queue: QueueName, key: string): void {
    this.db.run('DELETE FROM jobs WHERE queue = ? AND key = ?', queue, key);
  }

  /** Call it once the connection is closed. Waiting pulls then fail, as any later one does. */
  close(): void {
    for (const cancel of this.delays) cancel();
    for (const queue of this.arrivals.eventNames()) this.arrivals.emit(queue);
  }

  /** Workers look for a queued result before every call, and there is hardly ever one. */
  private isEmpty(queue: QueueName): boolean {
    this.db.assertOpen();
    if (this.empty.has(queue)) return true;
    if (this.db.all('SELECT 1 FROM jobs WHERE queue = ? LIMIT 1', queue).length > 0) return false;
    this.empty.add(queue);
    return true;
  }

  private async *pull(queue: QueueName, max: number, signal: AbortSignal): AsyncIterable<Lease> {
    if (signal.aborted) return;
    const rows = await this.borrow(queue, max, signal);
    try {
      for (let row = rows.shift(); row; row = rows.shift()) yield this.lease(queue, row);
    } finally {
      // The puller left before it saw these, so they were never delivered.
      for (const { id, deliveries } of rows) this.putBack(queue, id, deliveries - 1);
    }
  }

  /** A waiting puller takes a job in the transaction that adds it, so handing it over costs no sync. */
  private borrow(queue: QueueName, max: number, signal: AbortSignal): Promise<Row[]> {
    const take = (): Promise<Row[]> => this.writer.write(() => (signal.aborted ? [] : this.lend(queue, max)));
    if (this.db.all('SELECT 1 FROM jobs WHERE lent = 0 AND queue = ? LIMIT 1', queue).length > 0)
      return take();

    return new Promise((resolve) => {
      const wake = (): void => {
        this.arrivals.off(queue, wake);
        signal.removeEventListener('abort', wake);
        resolve(signal.aborted ? [] : take());
      };
      this.arrivals.on(queue, wake);
      signal.addEventListener('abort', wake);
    });
  }

  private lend(queue: QueueName, max: number): Row[] {
    return this.db.all<Row>(LEND, queue, max).sort((a, b) => a.id - b.id);
  }

  private lease(queue: QueueName, { id, deliveries, body }: Row): Lease {
    // Only the first answer counts: after it, the job may be another taker's.
    let isOpen = true;
    const end = (answer: () => void): void => {
      if (isOpen) answer();
      isOpen = false;
    };
    const putBack = (): void => this.putBack(queue, id, deliveries);
    return {
      job: { body: new Uint8Array(body), deliveries },
      ack: () => end(() => this.remove(id)),
      release: (delayMs) => end(() => (delayMs > 0 ? this.after(delayMs, putBack) : putBack())),
      extend: () => undefined,
    };
  }

  private remove(id: number): void {
    this.writer
      .write(() => this.db.run('DELETE FROM jobs WHERE id = ?', id), { linger: true })
      .catch(() => this.after(RETRY_MS, () => this.remove(id)));
  }

  private putBack(queue: QueueName, id: number, deliveries: number): void {
    this.writer
      .write(() => {
        this.db.run('UPDATE jobs SET lent = 0, deliveries = ? WHERE id = ?', deliveries, id);
        this.arrivals.emit(queue);
      })
      .catch(() => this.after(RETRY_MS, () => this.putBack(queue, id, deliveries)));
  }

  private after(ms: number, callback: () => void): void {
    if (!this.db.isOpen) return;
    const cancel = this.clock.after(ms, () => {
      this.delays.delete(cancel);
      callback();
    });
    this.delays.add(cancel);
  }
}
