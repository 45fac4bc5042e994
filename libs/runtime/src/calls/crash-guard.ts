import type { Outcome } from '@pawl/kernel';
import { Unavailable, type Blobs } from '@pawl/ports';
import { blobKey, jsonBytes } from '@pawl/protocol';
import { attemptKey, type Attempt } from '../jobs/jobs.ts';
import { KeyedMutex } from '../keyed-mutex.ts';

/**
 * An attempt is given up once it has begun this often after its job first came back. The first of those may be its very
 * first, since a job that was only read ahead comes back too.
 */
const MOST_RESTARTS = 3;

const WORKER_LOST: Outcome = {
  ok: false,
  error: { code: 'WORKER_LOST', message: 'Workers kept stopping during this call, and gave no result.' },
  retry: 'slow',
};

/**
 * Stops a call that keeps killing its workers. Jobs also come back after an outage or a wait for a quota, so it counts
 * how often a call began, and not how often it was delivered. The count is kept in blobs, which outlast a process and
 * expire with the run. Only a job that has come back pays for it.
 */
export class CrashGuard {
  private readonly suspects = new KeyedMutex();

  constructor(private readonly blobs: Blobs) {}

  /**
   * Makes a call whose job has come back, unless it has had its tries. Calls on their last try go one at a time, so
   * those that only shared a process with the culprit are not blamed for its next crash.
   */
  async restart(
    attempt: Attempt,
    signal: AbortSignal,
    call: () => Promise<Outcome<unknown>>,
  ): Promise<Outcome<unknown>> {
    let restarts = 0;
    while (restarts < MOST_RESTARTS && (await this.isNoted(attempt, restarts + 1))) restarts++;
    if (restarts === MOST_RESTARTS) return WORKER_LOST;

    const begin = async (): Promise<Outcome<unknown>> => {
      // A call that is handed back while it waits for its turn has not begun.
      signal.throwIfAborted();
      const note = noteOf(attempt, restarts + 1);
      await this.blobs.put(blobKey(attempt.runId, note), note);
      return call();
    };
    return restarts === MOST_RESTARTS - 1 ? this.suspects.run('', begin) : begin();
  }

  private async isNoted(attempt: Attempt, restart: number): Promise<boolean> {
    try {
      await this.blobs.get(blobKey(attempt.runId, noteOf(attempt, restart)));
      return true;
    } catch (error) {
      if (error instanceof Unavailable) throw error;
      return false;
    }
  }
}

function noteOf(attempt: Attempt, restart: number): Uint8Array {
  return jsonBytes([attemptKey(attempt), 'restart', restart]);
}
