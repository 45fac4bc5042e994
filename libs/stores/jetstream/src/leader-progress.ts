import { setTimeout } from 'node:timers/promises';
import { Unavailable } from '@pawl/ports';
import type { Connection } from './connection.ts';
import { JOURNAL } from './streams.ts';

const PAUSES_MS = [0, 2, 10, 50, 200, 500];

/**
 * How much of the journal its leader has stored. In a cluster, a consumer may run on a follower, which can store an
 * entry and deliver it first. Runs are read from the leader, so a job that came that early would seem to be unwanted.
 */
export class LeaderProgress {
  private stored = 0;

  constructor(private readonly connection: Connection) {}

  /** Resolves once a read of the journal includes this sequence. */
  async reach(sequence: number): Promise<void> {
    if (sequence <= this.stored) return;
    for (const pauseMs of PAUSES_MS) {
      if (pauseMs > 0) await setTimeout(pauseMs);
      const { state } = await this.connection.use(({ manager }) => manager.streams.info(JOURNAL));
      this.stored = state.last_seq;
      if (sequence <= this.stored) return;
    }
    throw new Unavailable(`The leader of ${JOURNAL} has yet to store message ${sequence}.`);
  }
}
