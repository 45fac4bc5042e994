import type { JetStreamManager } from '@nats-io/jetstream';
import { JOURNAL } from './streams.ts';

/** The time on the server that leads the journal. */
export async function readServerTime({ streams }: JetStreamManager): Promise<number> {
  return Date.parse((await streams.info(JOURNAL)).ts ?? '');
}
