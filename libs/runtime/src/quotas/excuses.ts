import { Unavailable, type Blobs } from '@pawl/broker';
import { blobKey, jsonBytes } from '@pawl/protocol';
import { attemptKey, type Attempt } from '../jobs.ts';

type Step = 'waited' | 'went';

/**
 * A broker counts every delivery, also one whose worker stopped or died while the job only waited for a quota.
 * These notes tell those apart. They are blobs, so that they outlast a process and Redis, and expire with the run.
 * A first delivery writes none, so only a job that has come back costs anything.
 */
export class Excuses {
  constructor(private readonly blobs: Blobs) {}

  async note(call: Attempt, delivery: number, step: Step): Promise<void> {
    if (delivery === 1) return;
    const content = contentOf(call, delivery, step);
    await this.blobs.put(blobKey(call.runId, content), content);
  }

  /** How many deliveries before this one never got past waiting. If any did not, the first is taken not to have. */
  async before(call: Attempt, delivery: number): Promise<number> {
    let excused = 0;
    for (let earlier = 2; earlier < delivery; earlier++)
      if ((await this.has(call, earlier, 'waited')) && !(await this.has(call, earlier, 'went'))) excused++;
    return excused && excused + 1;
  }

  private async has(call: Attempt, delivery: number, step: Step): Promise<boolean> {
    try {
      await this.blobs.get(blobKey(call.runId, contentOf(call, delivery, step)));
      return true;
    } catch (error) {
      if (error instanceof Unavailable) throw error;
      return false;
    }
  }
}

function contentOf(call: Attempt, delivery: number, step: Step): Uint8Array {
  return jsonBytes([attemptKey(call), delivery, step]);
}
