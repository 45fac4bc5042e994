import type { JetStreamManager, StoredMsg } from '@nats-io/jetstream';
import { errors } from '@nats-io/transport-node';
import { JOURNAL } from './streams.ts';

const BATCH_BYTES = 16 * 1024 * 1024;
const SILENCE_MS = 5000;

export interface BatchRequest {
  /** The first sequence that is wanted. */
  readonly from: number;
  readonly subject: string;
  readonly limit: number;
}

/**
 * Reads messages of the journal in one request, and without a consumer. The replica that answers may lag.
 * The client only ends its subscription if it is given a callback, and it would wait for ever for a server that
 * stops halfway.
 */
export async function getBatch(
  { direct }: JetStreamManager,
  { from, subject, limit }: BatchRequest,
): Promise<StoredMsg[]> {
  const messages: StoredMsg[] = [];
  let silence: NodeJS.Timeout | undefined;
  try {
    await new Promise<void>((resolve, reject) => {
      const request = { seq: from, next_by_subj: subject, batch: limit, max_bytes: BATCH_BYTES };
      const callback = (done: { err?: Error } | null, message: StoredMsg): void => {
        silence?.refresh();
        if (!done) messages.push(message);
        else if (done.err) reject(done.err);
        else resolve();
      };
      direct.getBatch(JOURNAL, { ...request, callback }).then((batch) => {
        silence = setTimeout(() => batch.stop(new errors.TimeoutError()), SILENCE_MS);
      }, reject);
    });
    return messages;
  } finally {
    clearTimeout(silence);
  }
}
