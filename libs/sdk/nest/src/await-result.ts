import { setTimeout as sleep } from 'node:timers/promises';
import { jetstreamManager } from '@nats-io/jetstream';
import type { NatsConnection } from '@nats-io/transport-node';
import { isStray, readBlob } from '@pawl/jetstream';
import { PawlError, type JsonObject, type RunView } from '@pawl/kernel';
import { parseJson, REFUSED_HEADER, resultSubject, type RunResult } from '@pawl/protocol';
import { submit, type Submission } from './submit.ts';

const RESUBMIT_MS = 500;

/** Submits a start and gives its final run, whether that completed, failed or was cancelled. */
export async function awaitResult(
  nats: NatsConnection,
  start: Submission,
  signal: AbortSignal,
): Promise<RunView> {
  if (start.verb !== 'start')
    throw new PawlError('INVALID_INPUT', 'A cancel has no answer. Use emit for it.');
  signal.throwIfAborted();
  const results = nats.subscribe(resultSubject(start.to));
  signal.addEventListener('abort', () => results.unsubscribe());
  const resubmitter = new Resubmitter(nats, start);
  try {
    const first = await submit(nats, start);
    for await (const message of results) {
      if (isStray(message)) continue;
      // Someone else's clashing start is refused on this same subject.
      const refused = Number(message.headers?.get(REFUSED_HEADER) ?? 0);
      if (!refused || refused === first || (await resubmitter.sent(refused)))
        return await whole(nats, message.json());
    }
    throw new PawlError('UNAVAILABLE', `The client closed before run ${start.to.id} ended. The run goes on.`);
  } finally {
    resubmitter.stop();
    results.unsubscribe();
  }
}

/** A result published during an outage is missed. The same start again makes Pawl publish it again. */
class Resubmitter {
  private readonly sequences: Promise<number | undefined>[] = [];
  private readonly statuses: AsyncIterable<{ type: string }> & { stop?: () => void };
  private stopped = false;

  constructor(
    private readonly nats: NatsConnection,
    private readonly start: Submission,
  ) {
    this.statuses = nats.status();
    void this.follow();
  }

  async sent(sequence: number): Promise<boolean> {
    return (await Promise.all(this.sequences)).includes(sequence);
  }

  stop(): void {
    this.stopped = true;
    this.statuses.stop?.();
  }

  private async follow(): Promise<void> {
    for await (const { type } of this.statuses)
      if (type === 'reconnect') this.sequences.push(this.resubmit());
  }

  private async resubmit(): Promise<number | undefined> {
    while (!this.stopped && !this.nats.isClosed()) {
      try {
        return await submit(this.nats, this.start);
      } catch {
        await sleep(RESUBMIT_MS);
      }
    }
    return undefined;
  }
}

async function whole(nats: NatsConnection, { outputRef, ...run }: RunResult): Promise<RunView> {
  if (outputRef === undefined) return run;
  const manager = await jetstreamManager(nats, { checkAPI: false });
  return { ...run, output: parseJson(await readBlob(manager, outputRef)) as JsonObject };
}
